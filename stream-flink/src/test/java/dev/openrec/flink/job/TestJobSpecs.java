package dev.openrec.flink.job;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.kafka.SourceTopic;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.StateContentSettings;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Job specs for tests that connect to no store except, at most, Redis. */
public final class TestJobSpecs {
    private TestJobSpecs() {}

    public static FlinkJobSpec of(File data, String redis, TilingPolicy.Budget tiling) {
        StreamJobConfig request = new StreamJobConfig(
                new KafkaAddress(
                        "127.0.0.1:1",
                        List.of(new SourceTopic("event", EntityType.EVENT, null)),
                        "group",
                        Map.of(),
                        null),
                RedisAddress.parse(redis),
                new HBaseAddress("127.0.0.1:1", "/hbase", "t"),
                new DataFolder(FileLocation.of(data)),
                false,
                new StreamOptions(
                        new StateContentSettings(new NewItemsRule(3), tiling, Retention.NONE, true, 1),
                        StreamOptions.CHECKPOINT_INTERVAL,
                        false,
                        false,
                        false,
                        null,
                        Duration.ZERO));
        return FlinkJobSpec.of("run", request, Duration.ofHours(1), HistoryFileListenerFactory.NONE);
    }
}
