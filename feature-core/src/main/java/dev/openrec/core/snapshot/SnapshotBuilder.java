package dev.openrec.core.snapshot;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.FormulaInputs;
import dev.openrec.core.feature.LifetimeAggregates;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.feature.TalliesByAction;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Builds a snapshot from an entity's per-second tallies, newest first, and its lifetime aggregates. */
public final class SnapshotBuilder {
    /** The length of time that a snapshot's buckets cover. */
    public static final Duration RECENT = Duration.ofDays(30);

    private final Catalog catalog;
    private final EntityKindFeatures features;
    private final EntityRef entity;
    private final SnapshotTimeBounds bounds;
    private final TimeBucketAccumulator buckets;

    /** The first second of each window, latest first. */
    private final long[] windowStarts;

    private final TalliesByAction sinceLastAdded = new TalliesByAction();
    private final Map<Duration, TalliesByAction> windows = new HashMap<>();

    private Predicate<String> isListed = action -> true;

    /** {@code lastTime} is the time of the latest counted event, or 0. */
    public SnapshotBuilder(Catalog catalog, EntityRef entity, AsOfTime asOf, TilingPolicy tiling, long lastTime) {
        this.catalog = catalog;
        this.features = catalog.featuresOf(entity.kind());
        this.entity = entity;
        this.bounds =
                new SnapshotTimeBounds(asOf.asOfTimeFor(0), asOf.asOfTimeFor(lastTime), lastTime, features.windows());
        this.buckets = new TimeBucketAccumulator(bounds, tiling);
        this.windowStarts = new long[features.windows().size()];
        Arrays.setAll(
                windowStarts, i -> bounds.asOfTime() - features.windows().get(i).toSeconds());
    }

    /** Seconds before this one matter only through the lifetime totals, and need not be added. */
    public long oldestSecond() {
        return Math.min(
                bounds.oldestCounted(),
                windowStarts.length == 0 ? Long.MAX_VALUE : windowStarts[windowStarts.length - 1]);
    }

    /**
     * Whether the seconds from {@code first} to {@code last} may be added as one sum, dated {@code first}. That is safe
     * only if no window or bucket boundary falls between them.
     */
    public boolean acceptsAsOneBucket(long first, long last) {
        for (long start : windowStarts) {
            if (first < start && start <= last) {
                return false;
            }
        }
        return buckets.merges(first, last);
    }

    /** Adds a second that is earlier than all those added before. The builder takes ownership of {@code tallies}. */
    public void addSecond(long second, TalliesByAction tallies) {
        closeWindowsAfter(second);
        if (windows.size() < windowStarts.length) {
            sinceLastAdded.addAll(tallies);
        }
        buckets.add(second, tallies);
    }

    /**
     * Limits all buckets, including those already added, to the actions that features filter on. Call this for an
     * entity that exceeds its {@link ActionNameBudget}.
     */
    public void listOnlyActionsOfFeatures() {
        isListed = features.actions()::contains;
    }

    /** Builds the snapshot of a custom entity, which has no built-in features and no buckets. */
    public static Snapshot ofCustomEntity(
            Catalog catalog, EntityRef entity, long asOfTime, long lastTime, OperatorValues values, long eventsDigest) {
        long eventCount = values.eventCount();
        LifetimeAggregates none = new LifetimeAggregates(new TalliesByAction(), 0, lastTime, Map.of(), Map.of());
        JsonByteWriter json = SnapshotTemplate.of(catalog, entity.kind())
                .write(entity.id(), lastTime, null, new FormulaInputs(asOfTime, none, Map.of(), values))
                .raw('}')
                .name(ParsedRedisSnapshot.EVENT_COUNT)
                .whole(eventCount);
        return new Snapshot(entity, eventCount, lastTime, eventsDigest, JsonByteWriter.joinObjects(json), null);
    }

    public Snapshot build(LifetimeAggregates lifetime, OperatorValues operators, long eventsDigest) {
        closeWindowsAfter(Long.MIN_VALUE);
        FormulaInputs inputs = new FormulaInputs(bounds.asOfTime(), lifetime, windows, operators);
        TileBoundaries tiles = buckets.tiles();
        JsonByteWriter head =
                SnapshotTemplate.of(catalog, entity.kind()).write(entity.id(), bounds.lastTime(), tiles, inputs);
        TimeBucketJsonWriter written = buckets.toJson(isListed);
        return new Snapshot(
                entity,
                lifetime.tallies().count(),
                bounds.lastTime(),
                eventsDigest,
                JsonByteWriter.joinObjects(head, written.counts, written.stats.raw('}')),
                tiles);
    }

    /** Records the totals of each window that starts after this second, since no further input can fall in it. */
    private void closeWindowsAfter(long second) {
        TalliesByAction totals = null;
        for (int i = windows.size(); i < windowStarts.length && second < windowStarts[i]; i++) {
            totals = totals == null ? sinceLastAdded.copy() : totals;
            windows.put(features.windows().get(i), totals);
        }
    }
}
