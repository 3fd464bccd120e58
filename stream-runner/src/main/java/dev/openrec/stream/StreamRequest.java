package dev.openrec.stream;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.recall.ListRules;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.hbase.HBaseListRows;
import dev.openrec.stores.hbase.HBaseRowStore;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisServingStore;
import dev.openrec.stream.run.Policy;
import dev.openrec.stream.source.KafkaAddress;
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
        Policy policy)
        implements Serializable {
    /** Short, since a pause costs little and is told to the user. */
    private static final Duration HBASE_PATIENCE = Duration.ofSeconds(15);

    /** A new connection, which adopts Redis only if it {@code mayAdopt} as well. */
    public RedisServingStore serving(boolean mayAdopt) {
        return new RedisServingStore(redis, origin(), adopt && mayAdopt);
    }

    /** A new connection; null without HBase. */
    public @Nullable HBaseRowStore rows() {
        return hbase == null ? null : new HBaseRowStore(hbase, HBASE_PATIENCE);
    }

    /** A new connection; null without HBase or without recall. */
    @Nullable
    HBaseListRows listRows() {
        ListRules recall = policy.shape().recall();
        // An action may be ahead of the clock.
        return hbase == null || recall == null
                ? null
                : new HBaseListRows(hbase, HBASE_PATIENCE, recall.expiry().plusSeconds(AsOf.Now.MAX_SECONDS_AHEAD));
    }

    Origin origin() {
        return new Origin(redis, data, data.history());
    }
}
