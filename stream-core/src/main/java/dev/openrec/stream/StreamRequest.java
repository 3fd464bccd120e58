package dev.openrec.stream;

import dev.openrec.history.folder.DataFolder;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseEntityRowStore;
import dev.openrec.serving.redis.RedisOwnership;
import dev.openrec.serving.redis.RedisServingStore;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.runtime.StreamOptions;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What to stream, and where to.
 *
 * @param hbase null to leave HBase alone
 * @param adopt whether to write to a Redis that another folder feeds
 */
public record StreamRequest(
        KafkaAddress kafka,
        RedisAddress redis,
        @Nullable HBaseAddress hbase,
        DataFolder data,
        boolean adopt,
        StreamOptions options)
        implements Serializable {
    /** Short, since a pause costs little and is told to the user. */
    public static final Duration HBASE_TIMEOUT = Duration.ofSeconds(15);

    /** A new connection, which adopts Redis only if it {@code mayAdopt} as well. */
    public RedisServingStore connectRedis(boolean mayAdopt) {
        return new RedisServingStore(redis, ownership(), adopt && mayAdopt);
    }

    /** A new connection; null without HBase. */
    public @Nullable HBaseEntityRowStore connectHBase() {
        return hbase == null ? null : new HBaseEntityRowStore(hbase, HBASE_TIMEOUT);
    }

    public RedisOwnership ownership() {
        return new RedisOwnership(redis, data, data.history());
    }
}
