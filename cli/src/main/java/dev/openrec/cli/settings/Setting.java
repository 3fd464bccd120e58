package dev.openrec.cli.settings;

import static dev.openrec.cli.settings.SettingParsers.port;
import static dev.openrec.cli.settings.SettingParsers.range;

import dev.openrec.cli.output.LogFormat;
import dev.openrec.client.FeatureClient;
import dev.openrec.client.connection.ClientTlsConfig;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.recall.model.ActionWeights;
import dev.openrec.recall.model.RecallBuildSettings;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.recall.store.RecallKeys;
import dev.openrec.server.FeatureServerConfig;
import dev.openrec.stream.runtime.StreamOptions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One key that openrec reads, with its type, its default and its valid values. No server's address has a default, so
 * openrec contacts only the servers that the user has named.
 *
 * @param isCheckedOnLoad whether an invalid value fails every command, or only one that reads the setting
 */
public record Setting<T>(String key, T defaultValue, Parser<T> parser, boolean isCheckedOnLoad) {
    private static final Map<String, Setting<?>> BY_KEY = new LinkedHashMap<>();
    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** The most items that a user's recommendation list, or an item's list of neighbours, may have. */
    public static final int MAX_LIST_SIZE = 1000;

    public static final Setting<String> DATA = text("hdfs.output", "./openrec-data");
    public static final Setting<Integer> GENERATIONS_KEEP = checkedOnLoad("generations.keep", 3, range(1, UNLIMITED));

    static final Setting<String> REDIS_HOST = checkedOnLoad("redis.host", "", SettingParsers::redisHost);
    public static final Setting<String> REDIS_URL = text("redis.url", "");
    static final Setting<Integer> REDIS_PORT = checkedOnLoad("redis.port", RedisAddress.DEFAULT_PORT, port());
    static final Setting<Integer> REDIS_DATABASE = checkedOnLoad("redis.database", 0, range(0, UNLIMITED));
    static final Setting<String> REDIS_USER = text("redis.user", "");
    static final Setting<String> REDIS_PASSWORD = password("redis.password");
    static final Setting<String> SENTINEL_USER = text("redis.sentinel.user", "");
    static final Setting<String> SENTINEL_PASSWORD = password("redis.sentinel.password");
    static final Setting<String> REDIS_TLS_CA_FILE = text("redis.tls.ca-file", "");
    static final Setting<ClientTlsConfig.Verification> REDIS_TLS_CHECK =
            choice("redis.tls.check", ClientTlsConfig.Verification.ALL);
    static final Setting<String> REDIS_TLS_KEYSTORE = text("redis.tls.keystore", "");
    static final Setting<String> REDIS_TLS_KEYSTORE_PASSWORD = password("redis.tls.keystore-password");
    static final Setting<Integer> REDIS_NEW_MAX_ITEMS =
            checkedOnLoad("redis.new.max-items", NewItemsRule.DEFAULT_MAX_ITEMS, range(Integer.MIN_VALUE, UNLIMITED));
    static final Setting<Integer> SNAPSHOT_MAX_BUCKETS =
            checkedOnLoad("snapshot.max-buckets", TilingPolicy.DEFAULT_MAX_BUCKETS, range(0, UNLIMITED));

    /** A period of zero stands for no retention. */
    static final Setting<Duration> RETENTION_SESSIONS = retention("retention.sessions");

    static final Setting<Map<EntityKind, Duration>> RETENTION_ENTITIES =
            checkedOnLoad("retention.entities", Map.of(), RetentionSettings::periodsByKind);
    static final Setting<Duration> RETENTION_EVENT_SETS = retention("retention.event-sets");
    static final Setting<Duration> RETENTION_DISLIKES = retention("retention.dislikes");
    static final Setting<Duration> RETENTION_REJECTED = retention("retention.rejected");

    public static final Setting<String> SPARK_MASTER = text("spark.master", "local[*]");

    public static final Setting<String> KAFKA_SERVERS = checkedOnUse("kafka.servers", "", SettingParsers::brokers);
    static final Setting<String> KAFKA_USER_TOPIC = text("kafka.user.topic", "user");
    static final Setting<String> KAFKA_ITEM_TOPIC = text("kafka.item.topic", "item");
    static final Setting<String> KAFKA_EVENT_TOPIC = text("kafka.event.topic", "event");
    static final Setting<String> KAFKA_USER_MAPPING = text("kafka.user.mapping", "");
    static final Setting<String> KAFKA_ITEM_MAPPING = text("kafka.item.mapping", "");
    static final Setting<String> KAFKA_EVENT_MAPPING = text("kafka.event.mapping", "");
    static final Setting<String> REGISTRY_URL = text("kafka.schema-registry.url", "");
    static final Setting<String> REGISTRY_USER = text("kafka.schema-registry.user", "");
    static final Setting<String> REGISTRY_PASSWORD = password("kafka.schema-registry.password");
    static final Setting<String> REGISTRY_TLS_CA_FILE = text("kafka.schema-registry.tls.ca-file", "");
    static final Setting<String> REGISTRY_TLS_KEYSTORE = text("kafka.schema-registry.tls.keystore", "");
    static final Setting<String> REGISTRY_TLS_KEYSTORE_PASSWORD =
            password("kafka.schema-registry.tls.keystore-password");
    static final Setting<String> KAFKA_GROUP = nonEmptyText("kafka.groupId", "openrec-stream");

    static final Setting<Boolean> HIVE_ENABLED = checkedOnLoad("hive.enabled", true, SettingParsers::lenientBoolean);
    public static final Setting<String> HIVE_URL = text("hive.url", "");
    static final Setting<String> HIVE_DATABASE = nonEmptyText("hive.database", "openrec");
    static final Setting<String> HIVE_LOCATION = text("hive.location", "");
    static final Setting<String> HIVE_DAILY_LOCATION = text("hive.daily-location", "");
    static final Setting<String> HIVE_USER = text("hive.user", "");
    static final Setting<String> HIVE_PASSWORD = password("hive.password");
    static final Setting<Integer> HIVE_TIMEOUT_SECONDS = checkedOnLoad("hive.timeout.seconds", 60, range(1, 86_400));

    static final Setting<Boolean> HBASE_ENABLED = checkedOnLoad("hbase.enabled", false, SettingParsers::lenientBoolean);
    static final Setting<String> HBASE_QUORUM = text("hbase.zookeeper.quorum", "");
    static final Setting<String> HBASE_ZNODE_PARENT = nonEmptyText("hbase.zookeeper.znode.parent", "/hbase");
    static final Setting<String> HBASE_TABLE_PREFIX = text("hbase.table.prefix", "openrec_");

    public static final Setting<String> STREAM_STATE = text("stream.state", "");
    static final Setting<Integer> STREAM_CHECKPOINT_MS = checkedOnLoad(
            "stream.checkpoint.ms", (int) StreamOptions.CHECKPOINT_INTERVAL.toMillis(), range(1, UNLIMITED));
    public static final Setting<Integer> STREAM_PATIENCE_SECONDS =
            checkedOnLoad("stream.patience.seconds", 300, range(0, UNLIMITED));
    public static final Setting<Integer> JOB_PARALLELISM = checkedOnUse("job.parallelism", 2, range(1, 32));
    /** Flink refuses a shorter checkpoint interval. */
    static final int MIN_FLINK_CHECKPOINT_MS = 10;

    static final Setting<Integer> FLINK_CHECKPOINT_MS = checkedOnUse(
            "checkpoint.interval.ms", STREAM_CHECKPOINT_MS.defaultValue, range(MIN_FLINK_CHECKPOINT_MS, UNLIMITED));

    public static final Setting<Integer> OUT_OF_ORDER_SECONDS =
            checkedOnUse("event.out-of-order.seconds", 30, range(0, UNLIMITED));
    public static final Setting<Duration> FLUSH_INTERVAL =
            checkedOnUse("snapshot.flush-interval", Duration.ofMillis(500), SettingParsers::flushInterval);

    public static final Setting<Boolean> RECALL_ENABLED =
            checkedOnLoad("recall.enabled", false, SettingParsers::strictBoolean);
    static final Setting<ActionWeights> RECALL_WEIGHTS =
            checkedOnUse("recall.weights", ActionWeights.DEFAULT.with(Map.of()), SettingParsers::actionWeights);
    static final Setting<Integer> RECALL_MAX_ITEMS_PER_USER =
            checkedOnLoad("recall.max-items-per-user", RecallBuildSettings.DEFAULT.maxItemsPerUser(), range(2, 10_000));
    static final Setting<Integer> RECALL_SHRINKAGE =
            checkedOnLoad("recall.shrinkage", RecallBuildSettings.DEFAULT.shrinkage(), range(0, 10_000));
    static final Setting<Integer> RECALL_NEIGHBOURS =
            checkedOnLoad("recall.neighbours", RecallBuildSettings.DEFAULT.neighbours(), range(1, MAX_LIST_SIZE));
    static final Setting<Integer> RECALL_HOT_ITEMS =
            checkedOnLoad("recall.hot-items", RecallBuildSettings.DEFAULT.hotItems(), range(1, 10_000));
    static final Setting<String> RECALL_I2I_TABLE =
            checkedOnLoad("recall.i2i-table", RecallKeys.DEFAULT_I2I_TABLE, SettingParsers::keyPrefix);
    static final Setting<Set<String>> RECALL_EXCLUDE = checkedOnLoad(
            "recall.exclude", UserRecommendationSettings.DEFAULT.excludingActions(), SettingParsers::names);
    static final Setting<Duration> RECALL_WINDOW =
            checkedOnUse("recall.window", UserRecommendationSettings.DEFAULT.window(), ArgumentParsers::recallDuration);
    static final Setting<Duration> RECALL_EXPIRY =
            checkedOnUse("recall.expiry", UserRecommendationSettings.DEFAULT.expiry(), ArgumentParsers::recallDuration);
    static final Setting<Integer> RECALL_LIST_SIZE =
            checkedOnLoad("recall.list-size", UserRecommendationSettings.DEFAULT.size(), range(1, MAX_LIST_SIZE));

    public static final Setting<String> SERVE_HOST = nonEmptyText("serve.host", "127.0.0.1");

    /** The default is the port of Feast's feature server. */
    public static final Setting<Integer> SERVE_PORT = checkedOnUse("serve.port", 6566, range(0, 65_535));

    static final Setting<String> SERVE_TOKEN = password("serve.token");
    static final Setting<Boolean> SERVE_REQUIRE_TOKEN =
            checkedOnUse("serve.require-token", true, SettingParsers::strictBoolean);
    static final Setting<String> SERVE_TLS_KEYSTORE = text("serve.tls.keystore", "");
    static final Setting<String> SERVE_TLS_KEYSTORE_PASSWORD = password("serve.tls.keystore-password");
    static final Setting<Integer> SERVE_TIMEOUT_MS =
            checkedOnUse("serve.timeout.ms", (int) FeatureClient.DEFAULT_TIMEOUT.toMillis(), range(1, 30_000));
    static final Setting<Integer> SERVE_MAX_BODY_BYTES =
            checkedOnUse("serve.max-body-bytes", FeatureServerConfig.Limits.DEFAULT.maxBodyBytes(), range(1, 64 << 20));
    static final Setting<Integer> SERVE_MAX_ROWS =
            checkedOnUse("serve.max-rows", FeatureServerConfig.Limits.DEFAULT.maxRows(), range(1, 100_000));
    static final Setting<Integer> SERVE_MAX_CONCURRENT_REQUESTS = checkedOnUse(
            "serve.max-concurrent-requests",
            FeatureServerConfig.Limits.DEFAULT.maxConcurrentRequests(),
            range(1, 4096));

    public static final Setting<String> METRICS_HOST = nonEmptyText("metrics.host", "127.0.0.1");
    public static final Setting<Integer> METRICS_PORT = checkedOnLoad("metrics.port", 0, port());
    public static final Setting<LogFormat> LOG_FORMAT = choice("log.format", LogFormat.TEXT);

    static {
        // Never read. It is accepted so that data-processor's dp.properties works unchanged.
        text("checkpoint.path", "");
    }

    /** Turns a setting's text into its value, or throws a {@link UsageException} that names the key. */
    interface Parser<T> {
        T parse(String key, String text);
    }

    private static <T> Setting<T> register(Setting<T> setting) {
        BY_KEY.put(setting.key, setting);
        return setting;
    }

    /** Declares a setting whose invalid value fails every command. Even an empty value goes to the parser. */
    private static <T> Setting<T> checkedOnLoad(String key, T defaultValue, Parser<T> parser) {
        return register(new Setting<>(key, defaultValue, parser, true));
    }

    /** Declares a setting whose invalid value fails only a command that reads it. An empty value means the default. */
    private static <T> Setting<T> checkedOnUse(String key, T defaultValue, Parser<T> parser) {
        Parser<T> orDefault = (name, text) -> text.isEmpty() ? defaultValue : parser.parse(name, text);
        return register(new Setting<>(key, defaultValue, orDefault, false));
    }

    private static Setting<String> text(String key, String defaultValue) {
        return checkedOnLoad(key, defaultValue, (name, text) -> text);
    }

    private static Setting<Duration> retention(String key) {
        return checkedOnLoad(key, Duration.ZERO, RetentionSettings::period);
    }

    private static Setting<String> nonEmptyText(String key, String defaultValue) {
        return checkedOnUse(key, defaultValue, (name, text) -> text);
    }

    private static <E extends Enum<E>> Setting<E> choice(String key, E defaultValue) {
        return checkedOnLoad(key, defaultValue, SettingParsers.choiceOr(defaultValue));
    }

    /** Declares a password, and also the key KEY-file, which names a file that holds the password. */
    private static Setting<String> password(String key) {
        Setting<String> password = text(key, "");
        text(key + "-file", "");
        return password;
    }

    static Set<String> keys() {
        return BY_KEY.keySet();
    }

    static Optional<Setting<?>> withKey(String key) {
        return Optional.ofNullable(BY_KEY.get(key));
    }

    T parse(String text) {
        return parser.parse(key, text);
    }

    /** Throws a {@link UsageException} if the text is invalid and this setting is checked on load. */
    void checkOnLoad(String text) {
        if (isCheckedOnLoad) {
            parse(text);
        }
    }
}
