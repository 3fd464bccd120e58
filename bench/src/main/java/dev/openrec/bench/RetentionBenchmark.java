package dev.openrec.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.serving.RedisKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Benchmarks an expiry and an erasure against a full rebuild. Every run is timed as a whole process, and writes to Redis. */
record RetentionBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table) {
    private static final int DAYS = 90;
    private static final int ERASED_USERS = 1000;

    void run(int size) throws IOException, InterruptedException {
        Path data = setup.freshData();
        BenchmarkWorkload.ofNinetyDays(size, 0).writeHistory(data.resolve("hive"), 0, size);
        double full = timed(data, "rebuild", "--full").seconds();

        // The workload's first day is a partial one, so the timed run is the second, which removes a whole day.
        timed(data, "history", "expire", "--yes", "--older-than", (DAYS - 1) + "d");
        BenchmarkProcess.Result expiry =
                timed(data, "history", "expire", "--yes", "--json", "--older-than", (DAYS - 2) + "d");
        table.addTimes(
                BenchmarkResultTable.text("`history expire` of one day (%,d events), %,d", eventsIn(expiry), size),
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
        addErasure(users.subList(0, ERASED_USERS), data, size, full);
        addErasure(users.subList(ERASED_USERS, ERASED_USERS + 1), data, size, full);
        setup.verify(data);
    }

    private void addErasure(List<String> users, Path data, int size, double full)
            throws IOException, InterruptedException {
        Path file = Files.write(setup.work().resolve("users.txt"), users);
        BenchmarkProcess.Result erasure = timed(data, "erase", "--yes", "--json", "--users", file.toString());
        table.addTimes(
                BenchmarkResultTable.text(
                        "`erase`, %,d of the users (%,d events), %,d", users.size(), eventsIn(erasure), size),
                erasure.seconds(),
                "`rebuild --full`",
                full,
                1);
    }

    private static long eventsIn(BenchmarkProcess.Result run) throws IOException {
        return new ObjectMapper().readTree(run.output()).path("events").asLong();
    }

    private BenchmarkProcess.Result timed(Path data, String... arguments) throws IOException, InterruptedException {
        try (BenchmarkProcess process = setup.openrec(BenchmarkEnvironment.BATCH_HEAP, data, arguments)) {
            BenchmarkProcess.Result ended = process.await();
            BenchmarkResultTable.note("%s: %.1f s", String.join(" ", arguments), ended.seconds());
            return ended;
        }
    }
}
