package dev.openrec.bench;

import static dev.openrec.bench.BenchmarkResultTable.text;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.serving.RedisKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;

/** Benchmarks an expiry and an erasure against a full rebuild. Every run is timed as a whole process, and writes to Redis. */
record RetentionBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table) {
    private static final int DAYS = 90;

    /** Times an expiry of one day, and erasures of many users and of one. */
    void run(BenchmarkPopulation population, int size, int manyUsers) throws IOException, InterruptedException {
        Path data = setup.freshData();
        BenchmarkWorkload.upToNow(population, size, DAYS).writeHistory(data.resolve("hive"), 0, size);
        String workload = text("%s, %,d", population.name().toLowerCase(Locale.ROOT), size);
        double full = setup.runBatchJob(data, "rebuild", "--full").seconds();
        // The workload's first day is a partial one, so the timed run is the second, which removes a whole day.
        setup.runBatchJob(data, "history", "expire", "--yes", "--older-than", (DAYS - 1) + "d");
        BenchmarkProcess.Result expiry =
                setup.runBatchJob(data, "history", "expire", "--yes", "--json", "--older-than", (DAYS - 2) + "d");
        table.addTimes(
                text("`history expire` of one day (%,d events), %s", eventsIn(expiry), workload),
                expiry.seconds(),
                "`rebuild --full`",
                full,
                0.2);
        setup.verify(data);

        List<String> users = setup.redis().keys("feature:user:*").stream()
                .map(RedisKeys::ownerOf)
                .sorted()
                .collect(Collectors.toList());
        Collections.shuffle(users, new Random(1));
        BenchmarkProcess.Result many = erase(users.subList(0, manyUsers), data);
        BenchmarkProcess.Result one = erase(users.subList(manyUsers, manyUsers + 1), data);
        String row = text("`erase` of %,d users (%,d events), %s", manyUsers, eventsIn(many), workload);
        table.addTimes(row, many.seconds(), "`rebuild --full`", full, 1);
        table.addTimes(row, many.seconds(), "One user", one.seconds(), 1.5);
        setup.verify(data);
    }

    private BenchmarkProcess.Result erase(List<String> users, Path data) throws IOException, InterruptedException {
        Path file = Files.write(setup.work().resolve("users.txt"), users);
        return setup.runBatchJob(data, "erase", "--yes", "--json", "--users", file.toString());
    }

    private static long eventsIn(BenchmarkProcess.Result run) throws IOException {
        return new ObjectMapper().readTree(run.output()).path("events").asLong();
    }
}
