package dev.openrec.core.snapshot;

import java.time.Duration;
import java.util.List;

/**
 * The times that a snapshot's buckets are laid out by, in epoch seconds.
 *
 * @param clock before {@code asOfTime} only if an event lies ahead of it
 * @param lastTime that of the latest counted event, or 0
 * @param windows those of the entity's features, shortest first
 */
record SnapshotTimeBounds(long clock, long asOfTime, long lastTime, List<Duration> windows) {
    /** Where {@code recentEventTimeCounts} begin. */
    long oldestCounted() {
        return lastTime - SnapshotBuilder.RECENT.toSeconds();
    }

    /** Where {@code recentEventStats} begin: never before {@link #oldestCounted}. */
    long oldestWithStats() {
        return asOfTime - SnapshotBuilder.RECENT.toSeconds();
    }
}
