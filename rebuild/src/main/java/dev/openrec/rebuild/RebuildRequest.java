package dev.openrec.rebuild;

import dev.openrec.core.UsageException;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.Takeover;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What to rebuild, and where to.
 *
 * @param redis null to leave Redis alone
 * @param hbase null to leave HBase alone
 */
public record RebuildRequest(
        Source source,
        Moment moment,
        @Nullable RedisAddress redis,
        @Nullable HBaseAddress hbase,
        Takeover takeover,
        NewItems newItems,
        Tiling tiling,
        int keepGenerations) {

    public RebuildRequest {
        if ((redis != null || hbase != null) && moment.isChosen()) {
            throw new UsageException(
                    "--as-of writes files only: features of another time must not be served. Leave out --as-of or --redis.");
        }
    }

    /** The time that the features are to describe. */
    public sealed interface Moment {
        default boolean isChosen() {
            return !(this instanceof Present);
        }

        record Present() implements Moment {}

        record NewestEvent() implements Moment {}

        record At(Instant time) implements Moment {}
    }
}
