package dev.openrec.core.fold;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.btree.PageStore;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.EventsDigest;
import dev.openrec.core.feature.LifetimeAggregates;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.feature.PreferenceAttribute;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.ActionNameBudget;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotBuilder;
import dev.openrec.core.snapshot.TilingPolicy;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Computes one entity's snapshot in a single pass over its live events, newest first, without keeping the events. */
public final class BatchSnapshotAggregator {
    private static final List<DistinctCountDimension> DIMENSIONS = List.of(DistinctCountDimension.values());

    private final Catalog catalog;
    private final EntityKindFeatures features;
    private final EntityRef entity;
    private final AsOfTime asOf;
    private final TilingPolicy tiling;
    private final Lookahead lookahead;

    private final TalliesByAction lifetime = new TalliesByAction();
    private final Map<DistinctCountDimension, DistinctCounter> distinct = new EnumMap<>(DistinctCountDimension.class);
    private final Map<PreferenceAttribute, PreferenceWeightSums> weights = new EnumMap<>(PreferenceAttribute.class);

    private final PageStore operatorPages;

    /** Null before the first event, and if no feature uses an operator. */
    private @Nullable OperatorFold operators;

    private @Nullable SnapshotBuilder snapshot;
    private long eventsDigest;
    private long lastTime;
    private long second;
    private TalliesByAction inSecond = new TalliesByAction();

    private boolean overActionBudget;

    public BatchSnapshotAggregator(
            Catalog catalog,
            EntityRef entity,
            AsOfTime asOf,
            TilingPolicy tiling,
            Lookahead lookahead,
            Supplier<DistinctCounter> counters,
            Supplier<PreferenceWeightSums> sums,
            PageStore operatorPages) {
        this.operatorPages = operatorPages;
        this.tiling = tiling;
        this.lookahead = lookahead;
        this.catalog = catalog;
        this.features = catalog.featuresOf(entity.kind());
        this.entity = entity;
        this.asOf = asOf;
        for (DistinctCountDimension dimension : DIMENSIONS) {
            distinct.put(dimension, counters.get());
        }
        for (PreferenceAttribute facet : features.facets()) {
            weights.put(facet, sums.get());
        }
    }

    /** Adds the next event. An event that is too far in the future to count is skipped. */
    public void add(Event event) {
        if (!asOf.counts(event.time())) {
            return;
        }
        boolean newDay =
                snapshot == null || event.time() / EpochTime.SECONDS_PER_DAY != second / EpochTime.SECONDS_PER_DAY;
        if (snapshot == null) {
            lastTime = event.time();
            snapshot = new SnapshotBuilder(catalog, entity, asOf, tiling, lastTime);
            operators = features.operators().isEmpty() ? null : newOperatorFold();
        } else if (event.time() > second) {
            throw new IllegalArgumentException("Events must come newest first: " + event.time() + " after " + second);
        } else if (event.time() < second) {
            endSecond(snapshot);
        }
        second = event.time();
        eventsDigest += EventsDigest.of(event);
        if (operators != null) {
            operators.add(event);
        }
        if (entity.kind().isBuiltIn()) {
            addToBuiltInFeatures(event, newDay, snapshot);
        }
    }

    private void addToBuiltInFeatures(Event event, boolean newDay, SnapshotBuilder builder) {

        EventCountAndSums tally = EventCountAndSums.of(event);
        String action = overActionBudget ? features.filteredActionOf(event) : event.action();
        int actionsBefore = lifetime.size();
        lifetime.add(action, tally);
        if (lifetime.size() > actionsBefore && !ActionNameBudget.fits(lifetime, List.of())) {
            overActionBudget = true;
            builder.listOnlyActionsOfFeatures();
        }
        if (second >= builder.oldestSecond()) {
            inSecond.add(action, tally);
        }
        for (DistinctCountDimension dimension : DIMENSIONS) {
            String value =
                    dimension != DistinctCountDimension.DAY || newDay ? dimension.valueIn(event, entity.kind()) : null;
            if (value != null) {
                requireNonNull(distinct.get(dimension)).add(value);
            }
        }

        weights.forEach((facet, sums) -> {
            PreferenceAttribute.Weight entry = facet.weightFrom(event);
            if (entry != null) {
                sums.add(entry);
            }
        });
    }

    /** Returns the snapshot, and may be called only once.  */
    public Snapshot finish() {
        OperatorValues values = (operators != null ? operators : newOperatorFold()).values();
        if (!entity.kind().isBuiltIn()) {
            return SnapshotBuilder.ofCustomEntity(
                    catalog, entity, asOf.asOfTimeFor(lastTime), lastTime, values, lookahead, eventsDigest);
        }
        SnapshotBuilder builder = snapshot != null ? snapshot : new SnapshotBuilder(catalog, entity, asOf, tiling, 0);
        endSecond(builder);
        Map<DistinctCountDimension, Long> counts = new EnumMap<>(DistinctCountDimension.class);
        distinct.forEach((dimension, counter) -> counts.put(dimension, counter.finish()));
        Map<PreferenceAttribute, List<PreferenceAttribute.Weight>> topWeights =
                new EnumMap<>(PreferenceAttribute.class);
        weights.forEach((facet, sums) -> topWeights.put(facet, sums.finish(features.preferredNameLimit())));
        return builder.build(
                new LifetimeAggregates(lifetime, second, lastTime, counts, topWeights),
                values,
                lookahead,
                eventsDigest);
    }

    private void endSecond(SnapshotBuilder builder) {
        if (!inSecond.isEmpty()) {
            builder.addSeconds(second, second, inSecond);
            inSecond = new TalliesByAction();
        }
    }

    private OperatorFold newOperatorFold() {
        return OperatorFold.of(features.operators(), asOf.asOfTimeFor(lastTime), lookahead, operatorPages);
    }
}
