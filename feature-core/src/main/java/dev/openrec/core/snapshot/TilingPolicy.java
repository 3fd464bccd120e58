package dev.openrec.core.snapshot;

import dev.openrec.core.feature.Lookahead;
import java.io.Serializable;
import java.time.Duration;

/** Decides whether a snapshot's time buckets are single seconds or wider {@linkplain TileBoundaries tiles}. */
public sealed interface TilingPolicy extends Serializable {
    int DEFAULT_MAX_BUCKETS = 4096;
    Budget DEFAULT = new Budget(DEFAULT_MAX_BUCKETS);
    Budget NEVER = new Budget(0);

    /** Tiles stay exact for at least this long. */
    Duration MIN_TILE_LIFETIME = Lookahead.LONGEST;

    /**
     * Uses single seconds while there are at most {@code maxBuckets}, and otherwise the longest-lived tiles that fit.
     * If even the coarsest tiles do not fit, the budget is exceeded so that windows stay exact.
     *
     * @param maxBuckets 0 for no limit
     */
    record Budget(int maxBuckets) implements TilingPolicy {}

    /**
     * Uses the fewest tiles that are exact from {@code asOfTime} to {@code exactUntil}. Any other tiles that are exact
     * for that long can be merged into these, so they serve as a common form for comparisons.
     */
    record Coarsest(long exactUntil) implements TilingPolicy {}
}
