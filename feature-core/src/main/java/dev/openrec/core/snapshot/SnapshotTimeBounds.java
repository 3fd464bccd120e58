package dev.openrec.core.snapshot;

import java.time.Duration;
import java.util.List;

/**
 * The times, in epoch seconds, that determine the range and boundaries of a snapshot's time buckets.
 *
 * @param clock the current time; earlier than {@code asOfTime} only if an event is dated in the future
 * @param lastTime the time of the latest counted event, or 0
 * @param windows the windows of the entity's features, shortest first
 */
record SnapshotTimeBounds(long clock, long asOfTime, long lastTime, List<Duration> windows) {
    /** Returns the oldest second in {@code recentEventTimeCounts}. */
    long oldestCounted() {
        return lastTime - SnapshotBuilder.RECENT.toSeconds();
    }

    /** Returns the oldest second in {@code recentEventStats}, which is never before {@link #oldestCounted}. */
    long oldestWithStats() {
        return asOfTime - SnapshotBuilder.RECENT.toSeconds();
    }
}
