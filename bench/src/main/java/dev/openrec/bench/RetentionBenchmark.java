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

    /** Times expiries of one day with and without a stream, and erasures of many users and of one. */
    void run(BenchmarkPopulation population, int size, int manyUsers) throws Exception {
        Path data = setup.freshData();
        BenchmarkWorkload.upToNow(population, size, DAYS).writeHistory(data.resolve("hive"), 0, size);
        String workload = text("%s, %,d", population.name().toLowerCase(Locale.ROOT), size);
        double full = setup.runBatchJob(data, "rebuild", "--full").seconds();
        try (BenchmarkTopic topic = new BenchmarkTopic(setup.kafka());
                BenchmarkProcess stream = new BenchmarkStreamLauncher(setup, "light").start(topic, data)) {
            expireBeside(stream, topic, data, workload);
            stream.stop();
        }
        // The workload's first day was a partial one, so this expiry is the first to remove a whole day.
        BenchmarkProcess.Result expiry = setup.runBatchJob(data, expiryTo(DAYS - 2));
        table.addTimes(
                text("`history expire` of one day (%,d events), %s", eventsIn(expiry), workload),
                expiry.seconds(),
                "`rebuild --full`",
                full,
                0.2);
        setup.verify(data);

        List<String> users = setup.redis().keys("feature:user:{u*").stream()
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

    /** Compares the longest delay of a click during an expiry with the time that the stream took to start. */
    private void expireBeside(BenchmarkProcess stream, BenchmarkTopic topic, Path data, String workload)
            throws IOException, InterruptedException {
        double start = secondsToServeClick(stream, topic);
        stream.runUntil(this::hasPublishedEveryKey);
        double longest = 0;
        double seconds = 0;
        try (BenchmarkProcess expiry = setup.openrec(BenchmarkEnvironment.BATCH_HEAP, data, expiryTo(DAYS - 1))) {
            while (expiry.isAlive() || !hasPublishedEveryKey()) {
                longest = Math.max(longest, secondsToServeClick(stream, topic));
                seconds = expiry.isAlive() ? expiry.secondsSinceStart() : seconds;
            }
            expiry.await();
        }
        BenchmarkResultTable.note("history expire beside a stream: %.1f s", seconds);
        table.addTimes(
                "Longest delay of a click during `history expire`, " + workload,
                longest,
                "A start without state",
                start,
                0.2);
    }

    private double secondsToServeClick(BenchmarkProcess stream, BenchmarkTopic topic)
            throws IOException, InterruptedException {
        double sent = stream.secondsSinceStart();
        setup.awaitNewUser(topic, stream);
        return stream.secondsSinceStart() - sent;
    }

    private boolean hasPublishedEveryKey() {
        return setup.redis().get("openrec:stream").contains("\"complete\":true");
    }

    private static String[] expiryTo(int days) {
        return new String[] {"history", "expire", "--yes", "--json", "--older-than", days + "d"};
    }

    private BenchmarkProcess.Result erase(List<String> users, Path data) throws IOException, InterruptedException {
        Path file = Files.write(setup.work().resolve("users.txt"), users);
        return setup.runBatchJob(data, "erase", "--yes", "--json", "--users", file.toString());
    }

    private static long eventsIn(BenchmarkProcess.Result run) throws IOException {
        return new ObjectMapper().readTree(run.output()).path("events").asLong();
    }
}
