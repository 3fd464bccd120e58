package dev.openrec.bench;

import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** The embedded Flink job beside the light runner, and what a message costs in each. */
record FlinkRows(Rig rig, Table table, int small, int large) {
    void run() throws Exception {
        compare(small, true);
        compare(large, false);
    }

    private void compare(int size, boolean thenLive) throws Exception {
        double light = measure(new Streams(rig, "light"), size, thenLive);
        double flink = measure(new Streams(rig, "flink"), size, thenLive);
        table.add(
                Table.text("Flink catch-up, %,d", size),
                Table.text("%,.0f a second: %.0f%%", flink, 100 * flink / light),
                Table.text("The light runner: %,.0f a second", light),
                "at least 25%",
                flink >= light / 4);
    }

    /** Returns the rate of the catch-up. */
    private double measure(Streams streams, int size, boolean thenLive) throws Exception {
        try (Topic topic = streams.filled(size, 0)) {
            Path data = rig.freshData();
            Streams.CatchUp catchUp = streams.catchUp(topic, data, size);
            Table.note(
                    "%s, %,d: %.0f CPU microseconds, %d bytes of history and %d of Redis for each message",
                    streams.engine(),
                    size,
                    catchUp.cpuMicros(),
                    FileUtils.sizeOfDirectory(data.resolve("hive").toFile()) / size,
                    redisBytes() / size);
            if (thenLive) {
                Streams.Live live = streams.live(topic, data);
                Table.note(
                        "%s at %,d a second: %.0f CPU microseconds for each message; %s; tiled, %s",
                        streams.engine(),
                        Freshness.RATE,
                        live.cpuMicros(),
                        live.freshness().untiled(),
                        live.freshness().tiled());
            }
            rig.verify(data);
            return catchUp.rate();
        }
    }

    private long redisBytes() {
        return Long.parseLong(rig.redis().info("memory").replaceFirst("(?s).*?used_memory:([0-9]+).*", "$1"));
    }
}
