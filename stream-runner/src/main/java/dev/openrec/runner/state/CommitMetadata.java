package dev.openrec.runner.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.stream.kafka.PartitionOffset;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a commit of a {@link LightEngineState}. The JSON names are part of the stored format.
 *
 * @param layout the settings that decide which features and HBase rows the state keeps
 * @param offsets the Kafka offsets that the state has read up to
 * @param markerRevision the revision of the last commit marker that was written to Redis before the commit
 * @param newestCounted the time of the latest event that has ever been counted
 * @param ledgerBuckets how many groups the event ledger's keys form
 * @param partlyLoaded whether the state was being loaded from a seed
 */
record CommitMetadata(
        int format,
        String layout,
        @JsonProperty("positions") List<PartitionOffset> offsets,
        @JsonProperty("receiptRevision") long markerRevision,
        long newestCounted,
        int ledgerBuckets,
        boolean partlyLoaded) {
    /** How far the clock may be set back behind a counted event before the state must be rebuilt. */
    private static final long CLOCK_SLACK_SECONDS = 600;

    /** Whether the clock has been set back too far behind an event that was counted. */
    static boolean isAhead(long eventTime, Instant now) {
        return !new AsOfTime.Now(now.getEpochSecond() + CLOCK_SLACK_SECONDS).counts(eventTime);
    }

    /** Completes the sentence "The state ...", or returns null if an attempt can resume from this commit. */
    @Nullable
    String reasonToDiscard(String neededLayout, Instant now) {
        if (partlyLoaded) {
            return "was only partly loaded";
        }
        if (!layout.equals(neededLayout)) {
            return "was kept for another catalog, another hbase.enabled or other recall settings";
        }
        return isAhead(newestCounted, now)
                ? "has counted events that the clock, set back since, has not reached"
                : null;
    }
}
