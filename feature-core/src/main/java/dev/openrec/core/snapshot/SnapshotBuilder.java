package dev.openrec.core.snapshot;

import dev.openrec.core.catalog.RankEngineRecomputedFeatures;
import dev.openrec.core.compact.CompactSnapshotWriter;
import dev.openrec.core.compact.WindowAccumulator;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.FormulaInputs;
import dev.openrec.core.feature.LifetimeAggregates;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.feature.ResultTimeline;
import dev.openrec.core.feature.TalliesByAction;
import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;

/** Builds a snapshot from an entity's per-second tallies, newest first, and its lifetime aggregates. */
public final class SnapshotBuilder {
    /** The length of time that a snapshot's buckets cover. */
    public static final Duration RECENT = RankEngineRecomputedFeatures.BUCKET_SPAN;

    private final SnapshotTemplate template;
    private final EntityKindFeatures features;
    private final EntityRef entity;
    private final SnapshotTimeBounds bounds;
    private final TimeBucketAccumulator buckets;
    private final WindowAccumulator windows;
    private Predicate<String> isListed = action -> true;

    /** {@code lastTime} is the time of the latest counted event, or 0. Only the calling thread may use the builder. */
    public SnapshotBuilder(Catalog catalog, EntityRef entity, AsOfTime asOf, TilingPolicy tiling, long lastTime) {
        this.template = SnapshotTemplate.of(catalog, entity.kind());
        this.features = catalog.featuresOf(entity.kind());
        this.entity = entity;
        this.bounds =
                new SnapshotTimeBounds(asOf.asOfTimeFor(0), asOf.asOfTimeFor(lastTime), lastTime, features.windows());
        this.buckets = new TimeBucketAccumulator(bounds, tiling);
        this.windows = new WindowAccumulator(template.layout, bounds.asOfTime());
    }

    /** Seconds before this one matter only through the lifetime totals, and need not be added. */
    public long oldestSecond() {
        return Math.min(bounds.oldestCounted(), windows.oldestSecond());
    }

    /**
     * Whether the seconds from {@code first} to {@code last} may be added as one sum. That is safe only if no window or bucket
     * boundary falls between them.
     */
    public boolean acceptsAsOneBucket(long first, long last) {
        return windows.acceptsAsSum(first, last) && buckets.merges(first, last);
    }

    /** Adds seconds that are earlier than all those added before. The caller must not change the tallies afterwards. */
    public void addSeconds(long first, long last, TalliesByAction tallies) {
        windows.add(first, last, tallies);
        buckets.add(first, tallies);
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
            Catalog catalog,
            EntityRef entity,
            long asOfTime,
            long lastTime,
            OperatorValues values,
            Lookahead lookahead,
            long eventsDigest) {
        long eventCount = values.eventCount();
        SnapshotTemplate template = SnapshotTemplate.of(catalog, entity.kind());
        CompactSnapshotWriter compact = new CompactSnapshotWriter(template.layout, asOfTime);
        FormulaInputs inputs = new FormulaInputs(asOfTime, LifetimeAggregates.NONE, Map.of(), values);
        JsonByteWriter json = template.write(entity.id(), lastTime, null, inputs, lookahead, compact)
                .raw('}')
                .name(ParsedRedisSnapshot.EVENT_COUNT)
                .whole(eventCount);
        WindowAccumulator noWindows = new WindowAccumulator(template.layout, asOfTime);
        return new Snapshot(
                entity,
                eventCount,
                lastTime,
                eventsDigest,
                JsonByteWriter.joinObjects(json),
                null,
                compact.finish(template.definitionsId, noWindows, lastTime, asOfTime));
    }

    public Snapshot build(
            LifetimeAggregates lifetime, OperatorValues operators, Lookahead lookahead, long eventsDigest) {
        FormulaInputs inputs = new FormulaInputs(bounds.asOfTime(), lifetime, windows.totals(), operators);
        TileBoundaries tiles = buckets.tiles();
        CompactSnapshotWriter compact = new CompactSnapshotWriter(template.layout, bounds.asOfTime());
        JsonByteWriter head = template.write(entity.id(), bounds.lastTime(), tiles, inputs, lookahead, compact);
        TimeBucketJsonWriter written = buckets.toJson(isListed);
        return new Snapshot(
                entity,
                lifetime.tallies().count(),
                bounds.lastTime(),
                eventsDigest,
                JsonByteWriter.joinObjects(head, written.counts, written.stats.raw('}')),
                tiles,
                compact.finish(
                        template.definitionsId,
                        windows,
                        lifetime.tallies().isEmpty() ? -1 : bounds.lastTime(),
                        tiles == null ? ResultTimeline.FOREVER : tiles.exactUntil()));
    }
}
