package dev.openrec.cli.settings;

import dev.openrec.catalog.hive.HiveAddress;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.stream.kafka.KafkaAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The stores that the settings name. */
public final class StoreSettings {
    private StoreSettings() {}

    public static Optional<KafkaAddress> kafka(Settings settings) {
        if (!settings.isNamed(Setting.KAFKA_SERVERS)) {
            return Optional.empty();
        }
        String servers = settings.text(Setting.KAFKA_SERVERS);
        if (!Stream.of(servers.split(","))
                .allMatch(server -> server.strip().matches("([\\w-]+://)?[\\w.:%\\[\\]-]+:[0-9]{1,5}"))) {
            throw new UsageException("Kafka's address must look like HOST:PORT, or several of those joined by commas.");
        }
        Map<EntityType, String> topics = new EnumMap<>(Map.of(
                EntityType.USER, settings.text(Setting.KAFKA_USER_TOPIC),
                EntityType.ITEM, settings.text(Setting.KAFKA_ITEM_TOPIC),
                EntityType.EVENT, settings.text(Setting.KAFKA_EVENT_TOPIC)));
        topics.values().removeIf(String::isEmpty);
        return Optional.of(new KafkaAddress(
                servers, topics, settings.textUnlessEmpty(Setting.KAFKA_GROUP), settings.kafkaClient()));
    }

    /** Empty unless it is both enabled and named. */
    public static Optional<HBaseAddress> hbase(Settings settings) {
        if (!settings.isTrue(Setting.HBASE_ENABLED) || !settings.isNamed(Setting.HBASE_QUORUM)) {
            return Optional.empty();
        }
        String prefix = settings.text(Setting.HBASE_TABLE_PREFIX);
        String parent = settings.textUnlessEmpty(Setting.HBASE_ZNODE_PARENT);
        if (!prefix.matches("(\\w+:)?(\\w[\\w.-]*)?") || !parent.startsWith("/")) {
            throw new UsageException(
                    "hbase.table.prefix takes letters, digits and _.- after an optional NAMESPACE:, and"
                            + " hbase.zookeeper.znode.parent must begin with a slash.");
        }
        return Optional.of(new HBaseAddress(settings.text(Setting.HBASE_QUORUM).replaceAll("\\s", ""), parent, prefix));
    }

    public static void noteUnnamedHBase(Settings settings, ProgressListener progress) {
        if (settings.isTrue(Setting.HBASE_ENABLED) && !settings.isNamed(Setting.HBASE_QUORUM)) {
            progress.note("HBase is left alone: hbase.enabled is set, but hbase.zookeeper.quorum is not.");
        }
    }

    public static Optional<HiveHistoryTables> hive(Settings settings) {
        if (!settings.isNamed(Setting.HIVE_URL)) {
            return Optional.empty();
        }
        FileLocation history = settings.data().history();
        String location = uriOr(history.text(), Setting.HIVE_LOCATION, settings);
        HiveAddress address = new HiveAddress(
                settings.text(Setting.HIVE_URL),
                Strings.unlessBlank(settings.text(Setting.HIVE_USER)),
                settings.secret(Setting.HIVE_PASSWORD).orElse(null),
                Duration.ofSeconds(settings.integer(Setting.HIVE_TIMEOUT_SECONDS)));
        return Optional.of(
                new HiveHistoryTables(address, settings.textUnlessEmpty(Setting.HIVE_DATABASE), history, location));
    }

    /** The folder of daily features as Hive must know it. Unless it is named, it lies beside history there too. */
    public static String dailyInHive(Settings settings) {
        String history = uriOr(settings.data().history().text(), Setting.HIVE_LOCATION, settings)
                .replaceFirst("/+$", "");
        if (!history.endsWith("/" + DataFolder.HISTORY) && !settings.isNamed(Setting.HIVE_DAILY_LOCATION)) {
            throw new UsageException("hive.location does not show where Hive finds "
                    + settings.data().daily() + ". Give that in hive.daily-location.");
        }
        return uriOr(
                history.substring(0, history.lastIndexOf('/') + 1)
                        + settings.data().daily().name(),
                Setting.HIVE_DAILY_LOCATION,
                settings);
    }

    private static String uriOr(String byDefault, Setting setting, Settings settings) {
        String location = settings.isNamed(setting) ? settings.text(setting) : byDefault;
        if (!location.matches("(?s)[a-zA-Z][\\w+.-]*:/.*")) {
            throw new UsageException(setting.key() + " must be a URI, such as hdfs://HOST:8020/openrec/hive.");
        }
        return location;
    }

    /** Inside a data folder that is on a disk, unless it is named. */
    public static Path state(Settings settings) {
        FileLocation data = settings.data().root();
        FileLocation state = settings.isNamed(Setting.STREAM_STATE)
                ? FileLocation.parse(settings.text(Setting.STREAM_STATE))
                : data.resolve("_state");
        if (!state.isLocal()) {
            throw new UsageException(
                    "The stream keeps its state on a local disk. Name a folder there with --state or stream.state.");
        }
        if (data.isLocal()
                && state.file()
                        .toPath()
                        .startsWith(settings.data().history().file().toPath())) {
            throw new UsageException("The state folder cannot be inside history. Name another with --state.");
        }
        return state.file().toPath();
    }

    /** data-processor falls back on its own hosts for what a file leaves out. We must not guess differently. */
    public static void checkNamedForStream(Settings settings, boolean fromFile) {
        List<String> missing = new ArrayList<>();
        if (!settings.isNamed(Setting.KAFKA_SERVERS)) {
            missing.add("Kafka (--kafka or kafka.servers)");
        }
        if (RedisSettings.address(settings).isEmpty()) {
            missing.add("Redis (--redis, redis.url or redis.host)");
        }
        if (!settings.isNamed(Setting.DATA)) {
            missing.add("the data folder (--data or hdfs.output)");
        }
        if (fromFile && !settings.isNamed(Setting.HBASE_ENABLED)) {
            missing.add("whether to write HBase (hbase.enabled=true or false)");
        }
        if (settings.isTrue(Setting.HBASE_ENABLED) && !settings.isNamed(Setting.HBASE_QUORUM)) {
            missing.add("HBase (hbase.zookeeper.quorum)");
        }
        if (!missing.isEmpty()) {
            throw new UsageException("stream must be told " + String.join("; ", missing) + "."
                    + (fromFile
                            ? " data-processor's bundled defaults do not apply; examples/dp.properties is a complete file."
                            : ""));
        }
        if (!settings.isTrue(Setting.HIVE_ENABLED)) {
            throw new UsageException(
                    "stream cannot run with hive.enabled off: it recovers from history. Set it to true.");
        }
    }
}
