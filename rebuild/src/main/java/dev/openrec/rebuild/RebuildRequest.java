package dev.openrec.rebuild;

import dev.openrec.core.UsageException;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What to rebuild, and where to.
 *
 * @param redis null to leave Redis alone
 * @param hbase null to leave HBase alone
 */
public record RebuildRequest(
        BatchJobConfig source,
        AsOfChoice moment,
        @Nullable RedisAddress redis,
        @Nullable HBaseAddress hbase,
        RedisTakeoverOptions takeover,
        NewItemsRule newItems,
        TilingPolicy tiling,
        int keepGenerations) {

    public RebuildRequest {
        if ((redis != null || hbase != null) && moment.isChosen()) {
            throw new UsageException(
                    "--as-of writes files only: features of another time must not be served. Leave out --as-of or --redis.");
        }
    }

    /** The time that the features are to describe. */
    public sealed interface AsOfChoice {
        default boolean isChosen() {
            return !(this instanceof Present);
        }

        record Present() implements AsOfChoice {}

        record NewestEvent() implements AsOfChoice {}

        record At(Instant time) implements AsOfChoice {}
    }
}
