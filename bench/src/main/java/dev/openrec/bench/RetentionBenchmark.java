package dev.openrec.bench;

import static dev.openrec.bench.BenchmarkResultTable.text;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.serving.RedisKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Benchmarks an expiry and an erasure against a full rebuild. Every run is timed as a whole process, and writes to Redis. */
record RetentionBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table) {
    private static final int DAYS = 90;

    /** A command that has run beside a stream, and the longest time that the stream took to serve a click meanwhile. */
    private record BesideStream(BenchmarkProcess.Result command, double longestDelaySeconds) {}

    /** Times the expiry of one day and the erasure of many users, first beside a stream and then with it stopped. */
    void run(BenchmarkPopulation population, int size, int manyUsers) throws Exception {
        Path data = setup.freshData();
        BenchmarkWorkload.upToNow(population, size, DAYS).writeHistory(data.resolve("hive"), 0, size);
        String workload = text("%s, %,d", population.name().toLowerCase(Locale.ROOT), size);
        double full = setup.runBatchJob(data, "rebuild", "--full").seconds();
        // The workload's first day is a partial one. After this, each expiry removes a whole day.
        setup.runBatchJob(data, expireArguments(DAYS - 1));
        Iterator<String> users = usersInRandomOrder();

        try (BenchmarkTopic topic = new BenchmarkTopic(setup.kafka());
                BenchmarkProcess stream = new BenchmarkStreamLauncher(setup, "light").start(topic, data)) {
            double start = secondsToServeClick(stream, topic);
            stream.runUntil(this::hasPublishedEveryKey);
            BesideStream expiry = runBeside(stream, topic, data, expireArguments(DAYS - 2));
            addExpiry(expiry.command, "beside a stream, " + workload, full);
            table.addTimes(
                    "Longest delay of a click during `history expire`, " + workload,
                    expiry.longestDelaySeconds,
                    "A start without state",
                    start,
                    0.2);
            BesideStream erasure = runBeside(stream, topic, data, eraseArguments(manyUsers, users));
            addErasure(erasure.command, manyUsers, "beside a stream, " + workload, full);
            BenchmarkResultTable.note("Longest delay of a click during erase: %.1f s", erasure.longestDelaySeconds);
            stream.stop();
        }
        setup.verify(data);

        addExpiry(setup.runBatchJob(data, expireArguments(DAYS - 3)), workload, full);
        BenchmarkProcess.Result many = setup.runBatchJob(data, eraseArguments(manyUsers, users));
        BenchmarkProcess.Result one = setup.runBatchJob(data, eraseArguments(1, users));
        addErasure(many, manyUsers, workload, full);
        table.addTimes(erasureRow(many, manyUsers, workload), many.seconds(), "One user", one.seconds(), 1.5);
        setup.verify(data);
    }

    private void addExpiry(BenchmarkProcess.Result expiry, String workload, double full) throws IOException {
        table.addTimes(
                text("`history expire` of one day (%,d events), %s", eventsIn(expiry), workload),
                expiry.seconds(),
                "`rebuild --full`",
                full,
                0.2);
    }

    private void addErasure(BenchmarkProcess.Result erasure, int users, String workload, double full)
            throws IOException {
        table.addTimes(erasureRow(erasure, users, workload), erasure.seconds(), "`rebuild --full`", full, 1);
    }

    private static String erasureRow(BenchmarkProcess.Result erasure, int users, String workload) throws IOException {
        return text("`erase` of %,d users (%,d events), %s", users, eventsIn(erasure), workload);
    }

    /** Sends one click after another, until the command has ended and the stream has published every key again. */
    private BesideStream runBeside(BenchmarkProcess stream, BenchmarkTopic topic, Path data, String... arguments)
            throws Exception {
        FutureTask<BenchmarkProcess.Result> command = new FutureTask<>(() -> setup.runBatchJob(data, arguments));
        Thread runner = new Thread(command);
        runner.start();
        try {
            double longest = 0;
            while (!command.isDone() || !hasPublishedEveryKey()) {
                longest = Math.max(longest, secondsToServeClick(stream, topic));
            }
            return new BesideStream(command.get(), longest);
        } finally {
            // If the stream has failed, this kills the command.
            runner.interrupt();
            runner.join();
        }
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

    private static String[] expireArguments(int days) {
        return new String[] {"history", "expire", "--yes", "--json", "--older-than", days + "d"};
    }

    private Iterator<String> usersInRandomOrder() {
        List<String> users = setup.redis().keys("feature:user:{u*").stream()
                .map(RedisKeys::ownerOf)
                .sorted()
                .collect(Collectors.toList());
        Collections.shuffle(users, new Random(1));
        return users.iterator();
    }

    /** Returns the arguments that erase the next {@code count} users. */
    private String[] eraseArguments(int count, Iterator<String> users) throws IOException {
        Path file = Files.write(
                setup.work().resolve("users.txt"),
                Stream.generate(users::next).limit(count).toList());
        return new String[] {"erase", "--yes", "--json", "--users", file.toString()};
    }

    private static long eventsIn(BenchmarkProcess.Result run) throws IOException {
        return new ObjectMapper().readTree(run.output()).path("events").asLong();
    }
}
