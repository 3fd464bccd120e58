package dev.openrec.stream;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseClientEntityTables;
import dev.openrec.serving.redis.GuardedStreamRedisStore;
import dev.openrec.serving.redis.RedisOwnerRecord;
import dev.openrec.serving.redis.RedisOwnerRecord.OtherOwnerPolicy;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.runtime.StartKind;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.HBaseOutput;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The stores and options of a stream.
 *
 * @param hbase null if the stream does not write to HBase
 * @param adopt whether to take over a Redis that another data folder has been feeding
 */
public record StreamJobConfig(
        KafkaAddress kafka,
        RedisAddress redis,
        @Nullable HBaseAddress hbase,
        DataFolder data,
        boolean adopt,
        StreamOptions options)
        implements Serializable {
    /** The timeout is short, since an outage only pauses the stream and the user should learn of it soon. */
    public static final Duration HBASE_TIMEOUT = Duration.ofSeconds(15);

    /**
     * Opens a connection. It adopts Redis only at the first start: if another data folder adopts Redis later, a restart
     * after an outage must not take Redis back.
     */
    public GuardedStreamRedisStore connectRedis(StartKind start) {
        return new GuardedStreamRedisStore(
                ownership(), adopt && start == StartKind.FIRST ? OtherOwnerPolicy.ADOPT : OtherOwnerPolicy.FAIL);
    }

    /** Opens a connection, or returns null if the stream does not write to HBase. */
    public @Nullable HBaseClientEntityTables connectHBase() {
        return hbase == null ? null : new HBaseClientEntityTables(hbase, HBASE_TIMEOUT);
    }

    public HBaseOutput hbaseOutput() {
        return hbase == null ? HBaseOutput.DISABLED : HBaseOutput.ENABLED;
    }

    public RedisOwnerRecord ownership() {
        return new RedisOwnerRecord(redis, data, data.history());
    }
}
