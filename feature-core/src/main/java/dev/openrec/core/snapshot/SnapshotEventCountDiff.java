package dev.openrec.core.snapshot;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Computes how many more events a stored snapshot counts than a computed one, per period. A period is one time bucket,
 * or all the time before the buckets. The result helps to work out which recent events the stored snapshot includes.
 */
public final class SnapshotEventCountDiff {
    private static final long BEFORE_BUCKETS = Long.MIN_VALUE;

    private final long asOfTime;
    private final long oldestInBuckets;
    private final @Nullable TileBoundaries tiles;
    private final Map<Long, Long> byPeriod = new HashMap<>();
    private final boolean hasLifetimeCount;

    /**
     * {@code computed} must have been made with the stored snapshot's {@code asOfTime} and
     * {@link ParsedRedisSnapshot#tiling}.
     */
    public SnapshotEventCountDiff(ParsedRedisSnapshot stored, Snapshot computed) {
        ParsedRedisSnapshot base = ParsedRedisSnapshot.parse(computed.json()).orElseThrow();
        NavigableMap<Long, Long> counts = stored.eventCounts();
        this.asOfTime = stored.asOfTime();
        this.tiles = computed.tiles();
        // Buckets cover the 30 days before the latest event. Tiles hide that event's time, so asOfTime stands in.
        long latest =
                tiles != null ? asOfTime : Math.max(computed.lastEventTime(), counts.isEmpty() ? 0 : counts.lastKey());
        // A custom entity has no buckets, so all of its events are in one period.
        this.oldestInBuckets =
                computed.entity().kind().isBuiltIn() ? latest - SnapshotBuilder.RECENT.toSeconds() : Long.MAX_VALUE;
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

    /** Returns an identifier of the period that contains the second. */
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

    /**
     * Returns the period's surplus. It is unknown for the time before the buckets if there is no {@code event_count}
     * feature.
     */
    public OptionalLong surplusIn(long period) {
        return period == BEFORE_BUCKETS && !hasLifetimeCount
                ? OptionalLong.empty()
                : OptionalLong.of(byPeriod.getOrDefault(period, 0L));
    }
}
