package dev.openrec.stream.recovery;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.redis.CommitMarker;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a start makes of the receipt that it finds in Redis.
 *
 * @param stateRevision that of the last receipt that the state had left; empty for a new state
 */
public record RepublishCheck(StreamContext context, Optional<CommitMarker> found, Optional<Long> stateRevision) {
    /** Whether everything must be published. Unless the state is new, the user is told why. */
    public boolean isNeededUnder(Catalog catalog) {
        Optional<String> reason = stateRevision.flatMap(revision -> reason(revision, catalog));
        reason.ifPresent(why -> context.progress().note("Publishing everything again: " + why + "."));
        return stateRevision.isEmpty() || reason.isPresent();
    }

    public void createTables(@Nullable EntityRowStore rows) {
        if (rows != null && rows.createMissingTables() && stateRevision.isPresent()) {
            context.progress()
                    .note("HBase lacked a table, which has been created. 'openrec rebuild' puts its old rows back.");
        }
    }

    /** The greatest that is known to have been used. */
    public long lastRevision(Optional<Instant> mark) {
        return LongStream.of(
                        found.map(CommitMarker::revision).orElse(0L),
                        stateRevision.orElse(0L),
                        mark.map(at -> at.toEpochMilli() + RevisionFence.REVISIONS_FOR_REBUILDS)
                                .orElse(0L))
                .max()
                .orElseThrow();
    }

    private Optional<String> reason(long revision, Catalog catalog) {
        if (found.isEmpty()) {
            return Optional.of("Redis has been flushed, or is new to this data folder");
        }
        CommitMarker marker = found.get();
        if (marker.republishReason() != null) {
            return Optional.of(marker.republishReason());
        }
        if (marker.revision() < revision) {
            return Optional.of("Redis has been restored from an old dump");
        }
        if (!marker.settings().equals(context.policy().servingSettings(catalog))) {
            return Optional.of("the catalog, snapshot.max-buckets or redis.new.max-items has changed");
        }
        return marker.complete() ? Optional.empty() : Optional.of("the last full publish was cut short");
    }
}
