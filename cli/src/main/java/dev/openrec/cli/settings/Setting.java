package dev.openrec.cli.settings;

import dev.openrec.core.serving.NewItems;
import dev.openrec.stores.redis.RedisAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The keys that openrec reads. An empty default means "not set": no server is contacted unless it was named. */
public enum Setting {
    DATA("hdfs.output", "./openrec-data"),
    GENERATIONS_KEEP("generations.keep", "3"),
    REDIS_URL("redis.url", ""),
    REDIS_HOST("redis.host", ""),
    REDIS_PORT("redis.port", "" + RedisAddress.DEFAULT_PORT),
    REDIS_NEW_MAX_ITEMS("redis.new.max-items", "" + NewItems.DEFAULT_MAX_ITEMS),
    SPARK_MASTER("spark.master", "local[*]"),
    HBASE_ENABLED("hbase.enabled", "");

    /** The rest of data-processor's {@code dp.properties}: accepted, so that such a file works as it is. */
    private static final List<String> UNUSED = List.of(
            "kafka.servers",
            "kafka.user.topic",
            "kafka.item.topic",
            "kafka.event.topic",
            "kafka.groupId",
            "hive.enabled",
            "hbase.zookeeper.quorum",
            "hbase.zookeeper.znode.parent",
            "hbase.table.prefix",
            "job.parallelism",
            "checkpoint.interval.ms",
            "event.out-of-order.seconds",
            "checkpoint.path");

    private final String key;
    private final String byDefault;

    Setting(String key, String byDefault) {
        this.key = key;
        this.byDefault = byDefault;
    }

    static List<String> knownKeys() {
        return Stream.concat(Stream.of(values()).map(Setting::key), UNUSED.stream())
                .toList();
    }

    public String key() {
        return key;
    }

    public String byDefault() {
        return byDefault;
    }

    /** What is wrong with a value for this key, if anything is. */
    Optional<String> faultIn(String value) {
        return switch (this) {
            case GENERATIONS_KEEP -> outside(value, 1, Integer.MAX_VALUE, "a whole number from 1");
            case REDIS_HOST ->
                value.matches("[\\w.-]*|\\[?[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*]?")
                        ? Optional.empty()
                        : Optional.of(key + " takes only a host name; a URL goes in redis.url");
            case REDIS_PORT -> outside(value, 1, 65_535, "a port number");
            case REDIS_NEW_MAX_ITEMS -> outside(value, Integer.MIN_VALUE, Integer.MAX_VALUE, "a whole number");
            default -> Optional.empty();
        };
    }

    private Optional<String> outside(String value, int least, int most, String wanted) {
        boolean fits =
                value.matches("-?[0-9]{1,10}") && Long.parseLong(value) >= least && Long.parseLong(value) <= most;
        return fits ? Optional.empty() : Optional.of(key + " must be " + wanted);
    }
}
