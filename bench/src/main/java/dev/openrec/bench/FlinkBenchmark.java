package dev.openrec.bench;

import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** Compares the embedded Flink job with the light engine, in throughput and in cost per message. */
record FlinkBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table, int small, int large) {
    void run() throws Exception {
        compare(small, /* thenLive= */ true);
        compare(large, /* thenLive= */ false);
    }

    private void compare(int size, boolean thenLive) throws Exception {
        double light = measure(new BenchmarkStreamLauncher(setup, "light"), size, thenLive);
        double flink = measure(new BenchmarkStreamLauncher(setup, "flink"), size, thenLive);
        table.add(
                BenchmarkResultTable.text("Flink catch-up, %,d", size),
                BenchmarkResultTable.text("%,.0f a second: %.0f%%", flink, 100 * flink / light),
                BenchmarkResultTable.text("The light engine: %,.0f a second", light),
                "at least 25%",
                flink >= light / 4);
    }

    /** Returns the catch-up rate in messages per second. */
    private double measure(BenchmarkStreamLauncher launcher, int size, boolean thenLive) throws Exception {
        try (BenchmarkTopic topic = launcher.filledTopic(size, 0)) {
            Path data = setup.freshData();
            BenchmarkStreamLauncher.CatchUp catchUp = launcher.catchUp(topic, data, size);
            BenchmarkResultTable.note(
                    "%s, %,d: %.0f CPU microseconds, %d bytes of history and %d of Redis for each message",
                    launcher.engine(),
                    size,
                    catchUp.cpuMicros(),
                    FileUtils.sizeOfDirectory(data.resolve("hive").toFile()) / size,
                    redisBytes() / size);
            if (thenLive) {
                BenchmarkStreamLauncher.Live live = launcher.live(topic, data);
                BenchmarkResultTable.note(
                        "%s at %,d a second: %.0f CPU microseconds for each message; %s; tiled, %s",
                        launcher.engine(),
                        FreshnessMeasurement.RATE,
                        live.cpuMicros(),
                        live.freshness().untiled(),
                        live.freshness().tiled());
            }
            setup.verify(data);
            return catchUp.rate();
        }
    }

    private long redisBytes() {
        return Long.parseLong(setup.redis().info("memory").replaceFirst("(?s).*?used_memory:([0-9]+).*", "$1"));
    }
}
