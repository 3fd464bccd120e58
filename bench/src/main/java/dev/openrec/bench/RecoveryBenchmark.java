package dev.openrec.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Benchmarks the jobs that start from a generation. Every run is timed as a whole process. */
record RecoveryBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table) {
    private static final int DAYS = 90;

    /** The seconds that the two daily jobs take after one new day, and that the first {@code rebuild --full} took. */
    private record DailyJobs(double full, double backfill, double rebuild) {}

    /** Times the README's first command. */
    void firstCommand() throws IOException, InterruptedException {
        String sample = setup.home().resolve("examples/history").toString();
        double seconds = withoutRedis(setup.freshData(), "rebuild", "--from-history", sample, "--as-of", "latest");
        table.add(
                "The README's first command",
                BenchmarkResultTable.text("%.1f s", seconds),
                "",
                "under 4 s",
                seconds < 4);
    }

    /** Times a restore, an idle backfill and a sample on the wide workload. */
    void wide(int size) throws IOException, InterruptedException {
        BenchmarkWorkload workload = BenchmarkWorkload.upToNow(BenchmarkPopulation.WIDE, size, DAYS);
        Path data = setup.freshData();
        int newDay = size - size / DAYS;
        workload.writeHistory(data.resolve("hive"), 0, newDay);
        withoutRedis(data, "rebuild");
        workload.writeHistory(data.resolve("hive"), newDay, size);
        double restore = withRedis(data, "rebuild");
        double backfill = withRedis(data, "backfill");
        sample(data, BenchmarkResultTable.text("wide, %,d", size));
        double pipe = new RedisPipeBaseline(setup).run();
        table.addTimes(
                BenchmarkResultTable.text("Restore from a generation and one new day, wide, %,d", size),
                restore,
                "`redis-cli --pipe`",
                pipe,
                6);
        table.addTimes(
                BenchmarkResultTable.text("`backfill` with nothing to write, wide, %,d", size),
                backfill,
                "`redis-cli --pipe`",
                pipe,
                4);
    }

    /** Times the daily jobs on the last 90 days of a history, and on all 900 of them. */
    void longHistory(int size) throws IOException, InterruptedException, ExecutionException {
        BenchmarkWorkload workload = BenchmarkWorkload.upToNow(BenchmarkPopulation.PLAIN, size, 10 * DAYS);
        int newDay = size - size / (10 * DAYS);
        DailyJobs recent = dailyJobs(workload, setup.freshData(), size - size / 10, newDay);
        Path data = setup.freshData();
        DailyJobs all = dailyJobs(workload, data, 0, newDay);
        String behind = BenchmarkResultTable.text(" after one new day, %,d behind it", size);
        String baseline = "With a tenth of that history";
        table.addTimes("`backfill`" + behind, all.backfill, baseline, recent.backfill, 1.3);
        table.addTimes("Incremental `rebuild`" + behind, all.rebuild, baseline, recent.rebuild, 1.3);
        streamWithoutState("light", data, size, all.full);
        streamWithoutState("flink", data, size, all.full);
        setup.verify(data);
    }

    /** Times an incremental rebuild, each engine's start and a sample on 90 days of the plain workload. */
    void large(int size) throws IOException, InterruptedException, ExecutionException {
        Path data = setup.freshData();
        DailyJobs jobs = dailyJobs(BenchmarkWorkload.ofNinetyDays(size, 0), data, 0, size - size / DAYS);
        streamWithoutState("light", data, size, jobs.full);
        streamWithoutState("flink", data, size, jobs.full);
        sample(data, BenchmarkResultTable.text("%,d", size));
        table.addTimes(
                BenchmarkResultTable.text("Incremental `rebuild` after one new day, %,d", size),
                jobs.rebuild,
                "`--full`",
                withoutRedis(data, "rebuild", "--full"),
                0.1);
    }

    private DailyJobs dailyJobs(BenchmarkWorkload workload, Path data, int first, int newDay)
            throws IOException, InterruptedException {
        workload.writeHistory(data.resolve("hive"), first, newDay);
        double full = withRedis(data, "rebuild", "--full");
        workload.writeHistory(data.resolve("hive"), newDay, workload.size());
        return new DailyJobs(full, withRedis(data, "backfill"), withoutRedis(data, "rebuild"));
    }

    private void streamWithoutState(String engine, Path data, int size, double fullRebuild)
            throws IOException, InterruptedException, ExecutionException {
        setup.redis().flushAll();
        try (BenchmarkTopic topic = new BenchmarkTopic(setup.kafka());
                BenchmarkProcess stream =
                        new BenchmarkStreamLauncher(setup, engine).start(topic, data, "--until-caught-up")) {
            table.addTimes(
                    BenchmarkResultTable.text("Stream without state, until all is published, %s, %,d", engine, size),
                    stream.await().seconds(),
                    "`rebuild --full`",
                    fullRebuild,
                    0.333);
        }
    }

    private void sample(Path data, String workload) throws IOException, InterruptedException {
        double whole = setup.verify(data);
        table.addTimes(
                "`verify --sample 1%`, " + workload,
                withRedis(data, "verify", "--sample", "1%"),
                "A whole `verify`",
                whole,
                0.2);
    }

    private double withRedis(Path data, String... arguments) throws IOException, InterruptedException {
        return secondsOf(setup.openrec(BenchmarkEnvironment.BATCH_HEAP, data, arguments));
    }

    private double withoutRedis(Path data, String... arguments) throws IOException, InterruptedException {
        return secondsOf(setup.withoutRedis(BenchmarkEnvironment.BATCH_HEAP, data, List.of(arguments)));
    }

    private static double secondsOf(BenchmarkProcess started) throws IOException, InterruptedException {
        try (started) {
            BenchmarkProcess.Result ended = started.await();
            BenchmarkResultTable.note(
                    "%.1f s: %s",
                    ended.seconds(), ended.output().lines().findFirst().orElse(""));
            return ended.seconds();
        }
    }
}
