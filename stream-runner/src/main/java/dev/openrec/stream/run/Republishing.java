package dev.openrec.stream.run;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Fence;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.redis.Receipt;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a start makes of the receipt that it finds in Redis.
 *
 * @param stateRevision that of the last receipt that the state had left; empty for a new state
 */
public record Republishing(Context context, Optional<Receipt> found, Optional<Long> stateRevision) {
    /** Whether everything must be published. Unless the state is new, the user is told why. */
    public boolean isNeededUnder(Catalog catalog) {
        Optional<String> reason = stateRevision.flatMap(revision -> reason(revision, catalog));
        reason.ifPresent(why -> context.progress().note("Publishing everything again: " + why + "."));
        return stateRevision.isEmpty() || reason.isPresent();
    }

    public void createTables(@Nullable RowStore rows) {
        if (rows != null && rows.createMissingTables() && stateRevision.isPresent()) {
            context.progress()
                    .note("HBase lacked a table, which has been created. 'openrec rebuild' puts its old rows back.");
        }
    }

    /** The greatest that is known to have been used. */
    public long lastRevision(Optional<Instant> mark) {
        return LongStream.of(
                        found.map(Receipt::revision).orElse(0L),
                        stateRevision.orElse(0L),
                        mark.map(at -> at.toEpochMilli() + Fence.REVISIONS_FOR_REBUILDS)
                                .orElse(0L))
                .max()
                .orElseThrow();
    }

    private Optional<String> reason(long revision, Catalog catalog) {
        if (found.isEmpty()) {
            return Optional.of("Redis has been flushed, or is new to this data folder");
        }
        Receipt receipt = found.get();
        if (receipt.lacks() != null) {
            return Optional.of(receipt.lacks());
        }
        if (receipt.revision() < revision) {
            return Optional.of("Redis has been restored from an old dump");
        }
        if (!receipt.settings().equals(context.policy().servingSettings(catalog))) {
            return Optional.of("the catalog, snapshot.max-buckets or redis.new.max-items has changed");
        }
        return receipt.complete() ? Optional.empty() : Optional.of("the last full publish was cut short");
    }
}
