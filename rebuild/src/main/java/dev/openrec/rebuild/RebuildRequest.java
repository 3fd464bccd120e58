package dev.openrec.rebuild;

import dev.openrec.core.UsageException;
import dev.openrec.core.UserOption;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The options of a rebuild.
 *
 * @param redis null if Redis is not to be restored
 * @param hbase null if HBase is not to be restored
 */
public record RebuildRequest(
        BatchJobConfig config,
        AsOfChoice asOf,
        @Nullable RedisAddress redis,
        @Nullable HBaseAddress hbase,
        RedisTakeoverOptions takeover,
        NewItemsRule newItems,
        TilingPolicy tiling,
        int keepGenerations) {

    public RebuildRequest {
        if ((redis != null || hbase != null) && asOf.isChosen()) {
            throw new UsageException(
                    UserOption.AS_OF + " writes files only: features of another time must not be served. Leave out "
                            + UserOption.AS_OF + " or " + UserOption.REDIS + ".");
        }
    }

    /** The as-of time of the features: the present, the time of the newest event, or a given time. */
    public sealed interface AsOfChoice {
        default boolean isChosen() {
            return !(this instanceof Present);
        }

        record Present() implements AsOfChoice {}

        record NewestEvent() implements AsOfChoice {}

        record At(Instant time) implements AsOfChoice {}
    }
}
