package dev.openrec.core.snapshot;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How many more events a stored snapshot counts than a computed one, in each period that both tell apart: a bucket, or
 * all the time before the buckets. It shows which events a snapshot has, of several that it might have.
 */
public final class SnapshotEventCountDiff {
    private static final long BEFORE_BUCKETS = Long.MIN_VALUE;

    private final long asOfTime;
    private final long oldestInBuckets;
    private final @Nullable TileBoundaries tiles;
    private final Map<Long, Long> byPeriod = new HashMap<>();
    private final boolean hasLifetimeCount;

    /** {@code computed} has the stored snapshot's {@code asOfTime} and {@link StoredSnapshot#tiling}. */
    public SnapshotEventCountDiff(StoredSnapshot stored, Snapshot computed) {
        StoredSnapshot base = StoredSnapshot.parse(computed.json()).orElseThrow();
        NavigableMap<Long, Long> counts = stored.eventCounts();
        this.asOfTime = stored.asOfTime();
        this.tiles = computed.tiles();
        // Buckets reach back from the latest event, whose time a tile does not show.
        long latest =
                tiles != null ? asOfTime : Math.max(computed.lastEventTime(), counts.isEmpty() ? 0 : counts.lastKey());
        this.oldestInBuckets = latest - SnapshotBuilder.RECENT.toSeconds();
        this.hasLifetimeCount = base.eventCount() == computed.eventCount();
        counts.tailMap(oldestInBuckets).forEach((second, count) -> byPeriod.merge(periodOf(second), count, Long::sum));
        base.eventCounts()
                .tailMap(oldestInBuckets)
                .forEach((second, count) -> byPeriod.merge(periodOf(second), -count, Long::sum));
        long inBuckets = byPeriod.values().stream().mapToLong(Long::longValue).sum();
        byPeriod.put(BEFORE_BUCKETS, stored.eventCount() - computed.eventCount() - inBuckets);
    }

    /** Whether either snapshot could count an event at this time. */
    public boolean covers(long eventTime) {
        return eventTime <= asOfTime;
    }

    /** Equal for two seconds of one period. */
    public long periodOf(long second) {
        if (second < oldestInBuckets) {
            return BEFORE_BUCKETS;
        }
        return tiles == null ? second : tiles.startOf(second);
    }

    /** Whether the snapshots differ in a period other than these. */
    public boolean differsOutside(Set<Long> periods) {
        return byPeriod.keySet().stream()
                .anyMatch(
                        period -> !periods.contains(period) && surplusIn(period).orElse(0) != 0);
    }

    /** Empty for the time before the buckets, if the catalog has no count of all events. */
    public OptionalLong surplusIn(long period) {
        return period == BEFORE_BUCKETS && !hasLifetimeCount
                ? OptionalLong.empty()
                : OptionalLong.of(byPeriod.getOrDefault(period, 0L));
    }
}
