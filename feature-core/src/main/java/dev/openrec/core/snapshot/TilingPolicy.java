package dev.openrec.core.snapshot;

import java.io.Serializable;
import java.time.Duration;

/** Decides whether a snapshot's buckets are single seconds, and if not, which {@link TileBoundaries} they are. */
public sealed interface TilingPolicy extends Serializable {
    int DEFAULT_MAX_BUCKETS = 4096;
    Budget DEFAULT = new Budget(DEFAULT_MAX_BUCKETS);
    Budget NEVER = new Budget(0);

    /** Tiles stay exact for at least this long. */
    Duration MIN_TILE_LIFETIME = Duration.ofMinutes(11);

    /**
     * Single seconds while there are no more than {@code maxBuckets}, and otherwise the longest-lived tiles that fit.
     * If none do, exactness beats the budget.
     *
     * @param maxBuckets 0 for no limit
     */
    record Budget(int maxBuckets) implements TilingPolicy {}

    /** The fewest tiles that are exact from {@code asOfTime} to this second. All that are can be merged into these. */
    record Coarsest(long exactUntil) implements TilingPolicy {}
}
