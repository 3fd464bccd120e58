package dev.openrec.bench;

import dev.openrec.bench.BenchmarkStreamLauncher.CatchUp;
import java.nio.file.Path;
import java.util.List;

/** Measures what the nine features of {@code examples/features.yaml} cost the stream's catch-up, on the same topic. */
record CustomFeatureBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table) {
    private static final int BRANDS = 500;
    private static final double LEAST_SHARE = 0.6;

    void run(int small, int large) throws Exception {
        compare(small, "light", "flink");
        compare(large, "light");
    }

    private void compare(int size, String... engines) throws Exception {
        BenchmarkResultTable.note("Sending %,d messages", size);
        try (BenchmarkTopic topic = new BenchmarkTopic(setup.kafka())) {
            topic.fill(BenchmarkWorkload.ofNinetyDays(size, 0).withBrands(BRANDS));
            for (String engine : engines) {
                BenchmarkStreamLauncher streams = new BenchmarkStreamLauncher(setup, engine);
                CatchUp without = streams.catchUp(topic, setup.freshData(), size);
                Path data = setup.freshData();
                String features = setup.home().resolve("examples/features.yaml").toString();
                try (BenchmarkProcess use = setup.withoutRedis("", data, List.of("catalog", "--use", features))) {
                    use.await();
                }
                CatchUp with = streams.catchUp(topic, data, size);
                table.add(
                        BenchmarkResultTable.text("Catch-up with nine custom features, %s, %,d", engine, size),
                        BenchmarkResultTable.text(
                                "%,.0f a second: %.0f%%; %d bytes of state each",
                                with.rate(), 100 * with.rate() / without.rate(), with.stateBytes()),
                        BenchmarkResultTable.text(
                                "Without them: %,.0f a second; %d bytes", without.rate(), without.stateBytes()),
                        "at least 60%",
                        with.rate() >= LEAST_SHARE * without.rate());
                setup.verify(data);
            }
        }
    }
}
