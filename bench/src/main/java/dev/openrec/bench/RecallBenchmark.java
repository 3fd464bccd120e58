package dev.openrec.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Benchmarks {@code recall build}, and the stream with recall enabled. */
record RecallBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table, int small, int large) {
    private static final String[] ON = {"--set", "recall.enabled=true"};

    /** A click by a new user. The user's recommendation key appears only once that click has been processed. */
    private record Probe(String key, long sentMillis) {}

    void run() throws Exception {
        BenchmarkStreamLauncher launcher = new BenchmarkStreamLauncher(setup, "light");
        try (BenchmarkTopic topic = launcher.filledTopic(small, 0)) {
            double off = launcher.catchUp(topic, setup.freshData(), small).rate();
            Path data = setup.freshData();
            double on = launcher.catchUp(topic, data, small, ON).rate();
            table.add(
                    BenchmarkResultTable.text("Stream catch-up with recall, %,d", small),
                    BenchmarkResultTable.text("%,.0f a second: %.0f%%", on, 100 * on / off),
                    BenchmarkResultTable.text("Without: %,.0f a second", off),
                    "at least 70%",
                    on >= 0.7 * off);
            build(data, small);
            for (int rate : List.of(FreshnessMeasurement.RATE / 2, FreshnessMeasurement.RATE)) {
                addDelays(
                        BenchmarkResultTable.text("Click to list at %,d a second", rate),
                        clicks(launcher, topic, data, rate, ON));
            }
            withHBase(launcher);
        }
        Path data = setup.freshData();
        BenchmarkWorkload.ofNinetyDays(large, 0).writeHistory(data.resolve("hive"), 0, large);
        build(data, large);
    }

    /** Uses a new data folder, because the stream would otherwise first copy every old event to HBase. */
    private void withHBase(BenchmarkStreamLauncher launcher) throws Exception {
        String quorum = System.getenv("HBASE");
        if (quorum == null) {
            return;
        }
        try (BenchmarkTopic topic = launcher.filledTopic(small / 100, 0)) {
            Path data = setup.freshData();
            BenchmarkWorkload.ofNinetyDays(small / 100, 0).writeHistory(data.resolve("hive"), 0, small / 100);
            seconds(data, "recall", "build");
            int rate = FreshnessMeasurement.RATE / 5;
            FreshnessMeasurement.Latencies delays = clicks(
                    launcher,
                    topic,
                    data,
                    rate,
                    Stream.of(
                                    "recall.enabled=true",
                                    "hbase.enabled=true",
                                    "hbase.zookeeper.quorum=" + quorum,
                                    "hbase.table.prefix=openrec_bench_")
                            .map(setting -> "--set=" + setting)
                            .toArray(String[]::new));
            addDelays(BenchmarkResultTable.text("Click to list at %,d a second, with HBase", rate), delays);
        }
    }

    private void addDelays(String row, FreshnessMeasurement.Latencies delays) {
        table.add(row, delays.toString(), "", "p99 under 1 s", delays.isUnder(1));
    }

    private void build(Path data, int size) throws IOException, InterruptedException {
        double rebuild = seconds(data, "rebuild", "--full");
        table.addTimes(
                BenchmarkResultTable.text("`recall build`, %,d", size),
                seconds(data, "recall", "build", "--full"),
                "`rebuild`",
                rebuild,
                1.5);
        if (setup.redis().zcard("item-cf-i2i:{i0}:home") == 0) {
            throw new IOException("recall build gave the busiest item no neighbour");
        }
    }

    private double seconds(Path data, String... arguments) throws IOException, InterruptedException {
        try (BenchmarkProcess command = setup.openrec(BenchmarkEnvironment.BATCH_HEAP, data, arguments)) {
            return command.await().seconds();
        }
    }

    private FreshnessMeasurement.Latencies clicks(
            BenchmarkStreamLauncher launcher, BenchmarkTopic topic, Path data, int rate, String... options)
            throws IOException, InterruptedException {
        List<Long> delays = new ArrayList<>();
        List<Probe> awaited = new ArrayList<>();
        try (BenchmarkProcess stream = launcher.start(topic, data, options)) {
            Probe first = click(topic);
            stream.runUntil(() -> setup.redis().exists(first.key()));
            Instant start = Instant.now();
            int seconds = FreshnessMeasurement.WARM_UP_SECONDS + FreshnessMeasurement.TIMED_SECONDS;
            BenchmarkWorkload traffic =
                    new BenchmarkWorkload(rate, rate * seconds, start, start.plusSeconds(seconds), 0);
            for (int number = 0; number < traffic.size() || !awaited.isEmpty(); Thread.sleep(20)) {
                long due = Math.min(traffic.size(), (System.currentTimeMillis() - start.toEpochMilli()) * rate / 1000);
                for (; number < due; number++) {
                    topic.send(traffic.message(number));
                    if (number >= rate * FreshnessMeasurement.WARM_UP_SECONDS && number % (rate / 50) == 0) {
                        awaited.add(click(topic));
                    }
                }
                stream.checkAlive();
                awaited.removeIf(probe -> setup.redis().exists(probe.key())
                        && delays.add(System.currentTimeMillis() - probe.sentMillis()));
            }
            stream.stop();
        }
        return FreshnessMeasurement.Latencies.of(delays);
    }

    private static Probe click(BenchmarkTopic topic) {
        BenchmarkWorkload.GeneratedMessage click = BenchmarkWorkload.clickOfNewUser();
        topic.send(click);
        return new Probe("openrec:recs:{" + click.user() + "}:home", System.currentTimeMillis());
    }
}
