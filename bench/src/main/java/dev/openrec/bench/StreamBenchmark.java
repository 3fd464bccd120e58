package dev.openrec.bench;

import dev.openrec.bench.BenchmarkStreamLauncher.CatchUp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;

/** Benchmarks {@code openrec stream} with its default settings and heap. */
record StreamBenchmark(
        BenchmarkEnvironment setup, BenchmarkStreamLauncher streams, BenchmarkResultTable table, int small, int large) {
    void run() throws Exception {
        CatchUp plain;
        double restart;
        try (BenchmarkTopic topic = streams.filledTopic(small, 0)) {
            double parsing = parseOnlyRate(topic);
            Path data = setup.freshData();
            plain = streams.catchUp(topic, data, small);
            table.add(
                    BenchmarkResultTable.text("Stream catch-up, %,d", small),
                    BenchmarkResultTable.text("%,.0f a second: 1/%.1f", plain.rate(), parsing / plain.rate()),
                    BenchmarkResultTable.text("Fetch and `readTree`: %,.0f a second", parsing),
                    "at least 1/6",
                    plain.rate() >= parsing / 6);
            restart = restartSeconds(topic, data);
            freshness(topic, data);
            setup.verify(data);
        }
        oneItem(plain);
        try (BenchmarkTopic topic = streams.filledTopic(large, 0)) {
            Path data = setup.freshData();
            CatchUp many = streams.catchUp(topic, data, large);
            table.add(
                    BenchmarkResultTable.text("Stream catch-up, %,d", large),
                    share(many, plain) + BenchmarkResultTable.text(", %.2f GB resident", many.residentBytes() / 1e9),
                    BenchmarkResultTable.text("Itself at %,d", small),
                    "at least 70%, under 1.5 GB",
                    many.rate() >= 0.7 * plain.rate() && many.residentBytes() < 1.5e9);
            table.addTimes(
                    BenchmarkResultTable.text("Restart after `kill -9`, %,d", large),
                    restartSeconds(topic, data),
                    BenchmarkResultTable.text("At %,d", small),
                    restart,
                    2);
            setup.verify(data);
        }
    }

    private void oneItem(CatchUp plain) throws Exception {
        try (BenchmarkTopic topic = streams.filledTopic(small, 1)) {
            Path data = setup.freshData();
            CatchUp hot = streams.catchUp(topic, data, small);
            long bytes = setup.redis().strlen("feature:item:{i0}");
            table.add(
                    BenchmarkResultTable.text("Stream catch-up, %,d on one item", small),
                    share(hot, plain) + BenchmarkResultTable.text(", snapshot %,d KB", bytes / 1000),
                    "The plain workload",
                    "at least 70%, under 800 KB",
                    hot.rate() >= 0.7 * plain.rate() && bytes < 800_000);
            setup.verify(data);
        }
    }

    /** The best of two runs with each tuning, since the first also warms the broker up. */
    private double parseOnlyRate(BenchmarkTopic topic) throws IOException, InterruptedException {
        long best = Long.MAX_VALUE;
        for (int run = 0; run < 4; run++) {
            try (BenchmarkProcess baseline = setup.baseline(
                    KafkaParseBaseline.class,
                    setup.baselineJvmOptions().get(run % 2),
                    setup.kafka(),
                    topic.name,
                    "" + small)) {
                best = Math.min(best, Long.parseLong(baseline.await().output()));
            }
        }
        return small * 1e3 / best;
    }

    /**
     * Kills a stream that has uncheckpointed work, and times how long its restart takes to publish a new user's
     * snapshot.
     */
    private double restartSeconds(BenchmarkTopic topic, Path data) throws IOException, InterruptedException {
        Instant now = Instant.now();
        BenchmarkWorkload traffic = new BenchmarkWorkload(3, 1000, now.minusSeconds(1), now, 0);
        try (BenchmarkProcess killed = streams.start(topic, data)) {
            topic.fill(traffic);
            setup.awaitNewUser(topic, killed);
        }
        double seconds;
        try (BenchmarkProcess stream = streams.start(topic, data)) {
            setup.awaitNewUser(topic, stream);
            seconds = stream.secondsSinceStart();
            stream.stop();
        }
        try (BenchmarkProcess rest = streams.start(topic, data, "--until-caught-up")) {
            rest.await();
        }
        return seconds;
    }

    private void freshness(BenchmarkTopic topic, Path data) throws IOException, InterruptedException {
        FreshnessMeasurement freshness = streams.live(topic, data).freshness();
        String row =
                BenchmarkResultTable.text("Freshness at %,d a second, after %,d", FreshnessMeasurement.RATE, small);
        table.add(
                row,
                freshness.untiled().toString(),
                "",
                "p99 under 1 s",
                freshness.untiled().isUnder(1));
        table.add(
                "The same, tiled entities",
                freshness.tiled().toString(),
                "",
                "p99 under 5 s",
                freshness.tiled().isUnder(5));
    }

    private static String share(CatchUp measured, CatchUp baseline) {
        return BenchmarkResultTable.text(
                "%,.0f a second: %.0f%%", measured.rate(), 100 * measured.rate() / baseline.rate());
    }
}
