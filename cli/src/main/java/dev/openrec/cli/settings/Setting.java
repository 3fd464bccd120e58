package dev.openrec.cli.settings;

import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.recall.model.RecallBuildRules;
import dev.openrec.recall.model.RecommendationRules;
import dev.openrec.recall.store.RecallKeys;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.stream.runtime.StreamOptions;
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
    REDIS_DATABASE("redis.database", "0"),
    REDIS_USER("redis.user", ""),
    REDIS_PASSWORD("redis.password", ""),
    REDIS_PASSWORD_FILE("redis.password-file", ""),
    SENTINEL_USER("redis.sentinel.user", ""),
    SENTINEL_PASSWORD("redis.sentinel.password", ""),
    SENTINEL_PASSWORD_FILE("redis.sentinel.password-file", ""),
    REDIS_TLS_CA_FILE("redis.tls.ca-file", ""),
    REDIS_TLS_CHECK("redis.tls.check", "all"),
    REDIS_TLS_KEYSTORE("redis.tls.keystore", ""),
    REDIS_TLS_KEYSTORE_PASSWORD("redis.tls.keystore-password", ""),
    REDIS_TLS_KEYSTORE_PASSWORD_FILE("redis.tls.keystore-password-file", ""),
    REDIS_NEW_MAX_ITEMS("redis.new.max-items", "" + NewItemsRule.DEFAULT_MAX_ITEMS),
    SNAPSHOT_MAX_BUCKETS("snapshot.max-buckets", "" + TilingPolicy.DEFAULT_MAX_BUCKETS),
    SPARK_MASTER("spark.master", "local[*]"),
    KAFKA_SERVERS("kafka.servers", ""),
    KAFKA_USER_TOPIC("kafka.user.topic", "user"),
    KAFKA_ITEM_TOPIC("kafka.item.topic", "item"),
    KAFKA_EVENT_TOPIC("kafka.event.topic", "event"),
    KAFKA_GROUP("kafka.groupId", "openrec-stream"),
    HIVE_ENABLED("hive.enabled", "true"),
    HIVE_URL("hive.url", ""),
    HIVE_DATABASE("hive.database", "openrec"),
    HIVE_LOCATION("hive.location", ""),
    HIVE_DAILY_LOCATION("hive.daily-location", ""),
    HIVE_USER("hive.user", ""),
    HIVE_PASSWORD("hive.password", ""),
    HIVE_PASSWORD_FILE("hive.password-file", ""),
    HIVE_TIMEOUT_SECONDS("hive.timeout.seconds", "60"),
    HBASE_ENABLED("hbase.enabled", ""),
    HBASE_QUORUM("hbase.zookeeper.quorum", ""),
    HBASE_ZNODE_PARENT("hbase.zookeeper.znode.parent", "/hbase"),
    HBASE_TABLE_PREFIX("hbase.table.prefix", "openrec_"),
    STREAM_STATE("stream.state", ""),
    STREAM_CHECKPOINT_MS("stream.checkpoint.ms", "" + StreamOptions.CHECKPOINT_INTERVAL.toMillis()),
    STREAM_PATIENCE_SECONDS("stream.patience.seconds", "300"),
    JOB_PARALLELISM("job.parallelism", "2"),
    CHECKPOINT_INTERVAL_MS("checkpoint.interval.ms", ""),
    OUT_OF_ORDER_SECONDS("event.out-of-order.seconds", "30"),
    SNAPSHOT_FLUSH_INTERVAL("snapshot.flush-interval", "500ms"),
    RECALL_ENABLED("recall.enabled", "false"),
    RECALL_WEIGHTS("recall.weights", ""),
    RECALL_MAX_ITEMS_PER_USER("recall.max-items-per-user", "" + RecallBuildRules.DEFAULT.maxItemsPerUser()),
    RECALL_SHRINKAGE("recall.shrinkage", "" + RecallBuildRules.DEFAULT.shrinkage()),
    RECALL_NEIGHBOURS("recall.neighbours", "" + RecallBuildRules.DEFAULT.neighbours()),
    RECALL_HOT_ITEMS("recall.hot-items", "" + RecallBuildRules.DEFAULT.hotItems()),
    RECALL_I2I_TABLE("recall.i2i-table", RecallKeys.DEFAULT_I2I_TABLE),
    RECALL_EXCLUDE("recall.exclude", String.join(",", RecommendationRules.DEFAULT.excludingActions())),
    RECALL_WINDOW("recall.window", RecommendationRules.DEFAULT.window().toMinutes() + "m"),
    RECALL_EXPIRY("recall.expiry", RecommendationRules.DEFAULT.expiry().toMinutes() + "m"),
    RECALL_LIST_SIZE("recall.list-size", "" + RecommendationRules.DEFAULT.size()),
    METRICS_HOST("metrics.host", "127.0.0.1"),
    METRICS_PORT("metrics.port", "");

    /** Of a user's recommendations. */
    public static final int LONGEST_LIST = 1000;

    /** Begins the keys that go to Kafka's clients. */
    static final String KAFKA_CLIENT = "kafka.client.";

    /** The rest of data-processor's {@code dp.properties}: accepted, so that such a file works as it is. */
    private static final List<String> UNUSED = List.of("checkpoint.path");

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

    /** A secret can be given itself, or as a file that holds it. Each of those keys is the other's twin. */
    Optional<Setting> twin() {
        return Stream.of(values())
                .filter(other -> other.key.equals(key + "-file") || key.equals(other.key + "-file"))
                .findFirst();
    }

    /** What is wrong with a value for this key, if anything is. */
    Optional<String> faultIn(String value) {
        return switch (this) {
            case REDIS_TLS_CHECK ->
                value.matches("(?i)all|certificate|none|")
                        ? Optional.empty()
                        : Optional.of(key + " must be all, certificate or none");
            case STREAM_PATIENCE_SECONDS, REDIS_DATABASE, SNAPSHOT_MAX_BUCKETS ->
                outside(value, 0, Integer.MAX_VALUE, "a whole number from 0");
            case GENERATIONS_KEEP, STREAM_CHECKPOINT_MS ->
                outside(value, 1, Integer.MAX_VALUE, "a whole number from 1");
            case RECALL_ENABLED ->
                value.matches("(?i)true|false|") ? Optional.empty() : Optional.of(key + " must be true or false");
            case RECALL_MAX_ITEMS_PER_USER -> outside(value, 2, 10_000, "a whole number from 2 to 10000");
            case RECALL_I2I_TABLE ->
                value.matches("[\\w.-]{1,100}") && !RedisKeys.RESERVED_PREFIXES.contains(value)
                        ? Optional.empty()
                        : Optional.of(key + " must be a name of letters, digits, '_', '.' and '-', and none of "
                                + String.join(", ", RedisKeys.RESERVED_PREFIXES));
            case RECALL_SHRINKAGE -> outside(value, 0, 10_000, "a whole number from 0 to 10000");
            case RECALL_HOT_ITEMS -> outside(value, 1, 10_000, "a whole number from 1 to 10000");
            case RECALL_NEIGHBOURS, RECALL_LIST_SIZE ->
                outside(value, 1, LONGEST_LIST, "a whole number from 1 to " + LONGEST_LIST);
            case HIVE_TIMEOUT_SECONDS -> outside(value, 1, 86_400, "a whole number from 1 to 86400");
            case REDIS_HOST ->
                value.matches("[\\w.-]*|\\[?[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*]?")
                        ? Optional.empty()
                        : Optional.of(key + " takes only a host name; a URL goes in redis.url");
            case REDIS_PORT, METRICS_PORT -> outside(value, 1, 65_535, "a port number");
            case REDIS_NEW_MAX_ITEMS -> outside(value, Integer.MIN_VALUE, Integer.MAX_VALUE, "a whole number");
            default -> Optional.empty();
        };
    }

    Optional<String> outside(String value, int least, int most, String wanted) {
        boolean fits =
                value.matches("-?[0-9]{1,10}") && Long.parseLong(value) >= least && Long.parseLong(value) <= most;
        return fits ? Optional.empty() : Optional.of(key + " must be " + wanted);
    }
}
