package dev.openrec.cli.settings;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.core.UsageException;
import dev.openrec.history.files.FileLocation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reads and checks the settings that only the stream needs. */
public final class StreamSettings {
    private StreamSettings() {}

    public static Duration checkpointInterval(Settings settings) {
        return Duration.ofMillis(settings.get(Setting.STREAM_CHECKPOINT_MS));
    }

    /** Falls back on data-processor's {@code checkpoint.interval.ms} if {@code stream.checkpoint.ms} is not set. */
    public static Duration flinkCheckpointInterval(Settings settings) {
        Setting<Integer> setting = settings.isSet(Setting.STREAM_CHECKPOINT_MS)
                ? Setting.STREAM_CHECKPOINT_MS
                : Setting.FLINK_CHECKPOINT_MS;
        int millis = settings.get(setting);
        require(
                millis >= Setting.MIN_FLINK_CHECKPOINT_MS,
                setting.key() + " must be a whole number from " + Setting.MIN_FLINK_CHECKPOINT_MS);
        return Duration.ofMillis(millis);
    }

    /** Returns where the settings put the state, whether or not a stream could use that place. */
    public static FileLocation stateLocation(Settings settings) {
        return settings.find(Setting.STREAM_STATE)
                .map(FileLocation::parse)
                .orElse(settings.data().root().resolve("_state"));
    }

    public static Path stateFolder(Settings settings) {
        FileLocation data = settings.data().root();
        FileLocation state = stateLocation(settings);
        require(
                state.isLocal(),
                "The stream keeps its state on a local disk. Name a folder there with --state or stream.state.");
        Path folder = state.file().toPath();
        if (data.isLocal() && folder.startsWith(settings.data().history().file().toPath())) {
            throw new UsageException("The state folder cannot be inside history. Name another with --state.");
        }
        return folder;
    }

    /**
     * Fails unless every store is named. data-processor has built-in hosts for whatever its settings file leaves out,
     * so a default of ours could send the stream to other stores than the old job used.
     */
    public static void requireEveryStore(Settings settings, List<Path> configFiles) {
        List<String> missing = new ArrayList<>();
        if (!settings.isSet(Setting.KAFKA_SERVERS)) {
            missing.add("Kafka (--kafka or kafka.servers)");
        }
        if (RedisSettings.address(settings).isEmpty()) {
            missing.add("Redis (--redis, redis.url or redis.host)");
        }
        if (!settings.isSet(Setting.DATA)) {
            missing.add("the data folder (--data or hdfs.output)");
        }
        if (!configFiles.isEmpty() && !settings.isSet(Setting.HBASE_ENABLED)) {
            missing.add("whether to write HBase (hbase.enabled=true or false)");
        }
        if (StoreAddressFactory.hbaseLacksQuorum(settings)) {
            missing.add("HBase (hbase.zookeeper.quorum)");
        }
        String hint = configFiles.isEmpty()
                ? ""
                : " data-processor's bundled defaults do not apply; examples/dp.properties is a complete file.";
        require(missing.isEmpty(), "stream needs to know " + String.join("; ", missing) + "." + hint);
        require(
                settings.get(Setting.HIVE_ENABLED),
                "stream cannot run with hive.enabled off: it recovers from history. Set it to true.");
    }
}
