package dev.openrec.flink.job;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.run.Policy;
import dev.openrec.stream.source.KafkaAddress;
import dev.openrec.stream.state.StreamState;
import java.io.File;
import java.time.Duration;
import java.util.Map;

/** Jobs for tests that reach at most Redis. */
public final class Specs {
    private Specs() {}

    public static JobSpec of(File data, String redis, Tiling.Budget tiling) {
        StreamRequest request = new StreamRequest(
                new KafkaAddress("127.0.0.1:1", Map.of(EntityType.EVENT, "event"), "group", Map.of()),
                RedisAddress.parse(redis),
                new HBaseAddress("127.0.0.1:1", "/hbase", "t"),
                new DataFolder(Location.of(data)),
                false,
                new Policy(
                        new StreamState.Shape(new NewItems(3), tiling, true, 1, null),
                        Policy.CHECKPOINT_INTERVAL,
                        false,
                        false,
                        false,
                        null,
                        Duration.ZERO));
        return JobSpec.of("run", request, Duration.ofHours(1), NewFiles.UNWATCHED);
    }
}
