package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.EventsDigest;
import dev.openrec.core.feature.LifetimeAggregates;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.OperatorStateLayout;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.feature.PreferenceAttribute;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.ActionNameBudget;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotBuilder;
import dev.openrec.core.snapshot.TilingPolicy;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of a user, an item or a session: the counters of the built-in features, and the state of any operators.
 *
 * <p>Adding or retracting an event touches a bounded number of cells, plus a logarithmic number for each
 * {@link CellBackedHeap}. No cell grows beyond a few kilobytes, and a cell is removed when it returns to zero.
 */
final class BuiltInEntityState implements EntityFeatureState {
    private static final StateCellKey.Totals TOTALS = new StateCellKey.Totals();
    private static final StateCellKey.Digest DIGEST = new StateCellKey.Digest();

    private final Catalog catalog;
    private final EntityRef entity;
    private final StateCellStore cells;
    private final EventTallyTimeTree timeline;
    private final OverflowActionTypeState overflow;
    private final Map<PreferenceAttribute, PreferenceWeightState> facets = new EnumMap<>(PreferenceAttribute.class);
    /** Null until it is needed, and so always null if no feature uses an operator. */
    private @Nullable EntityOperatorState operators;

    private final OperatorStateLayout operatorLayout;

    /** Creates a state that keeps preference weights for the given facets only. */
    BuiltInEntityState(
            Catalog catalog, EntityRef entity, StateCellStore cells, List<PreferenceAttribute> weightedFacets) {
        this.catalog = catalog;
        this.entity = entity;
        this.cells = cells;
        this.timeline = new EventTallyTimeTree(cells);
        this.overflow = new OverflowActionTypeState(cells);
        this.operatorLayout = catalog.featuresOf(entity.kind()).operators();
        weightedFacets.forEach(facet -> facets.put(facet, new PreferenceWeightState(cells, facet.field())));
    }

    @Override
    public void apply(Event event, AddOrRetract delta) {
        applyExceptCounterpart(event, delta);
        countDistinct(DistinctCountDimension.COUNTERPART, event, delta);
    }

    /** Tallies the event under the given action, ignoring the {@link ActionNameBudget}. Use only a few actions. */
    void applyAs(String action, Event event, AddOrRetract delta) {
        tallyAs(action, event, delta, totals());
        countDistinct(DistinctCountDimension.COUNTERPART, event, delta);
    }

    @Override
    public void applyExceptCounterpart(Event event, AddOrRetract delta) {
        cells.addTo(DIGEST, delta.sign() * EventsDigest.of(event));
        TalliesByAction totals = totals();
        String action = requireNonNullElse(event.action(), "");
        if (overflow.holds(action, totals)) {
            overflow.change(event.time(), action, delta.signed(EventCountAndSums.of(event)));
            action = "";
        }
        tallyAs(action, event, delta, totals);
    }

    private void tallyAs(String action, Event event, AddOrRetract delta, TalliesByAction totals) {
        EventCountAndSums change = delta.signed(EventCountAndSums.of(event));
        totals.add(action, change);
        if (totals.isEmpty()) {
            cells.remove(TOTALS);
        } else {
            cells.put(TOTALS, totals);
        }
        if (timeline.change(event.time(), action, change)) {
            cells.addTo(new StateCellKey.DistinctValues(DistinctCountDimension.DAY), delta.sign());
        }
        countDistinct(DistinctCountDimension.SCENE, event, delta);
        if (!operatorLayout.isEmpty()) {
            operators().apply(event, delta);
        }
        facets.forEach((facet, weights) -> {
            PreferenceAttribute.Weight own = facet.weightFrom(event);
            if (own != null) {
                weights.add(own.name(), delta.signed(own.weight()));
            }
        });
    }

    @Override
    public void adjustCounterpartCount(long change) {
        cells.addTo(new StateCellKey.DistinctValues(DistinctCountDimension.COUNTERPART), change);
    }

    @Override
    public void save() {
        if (operators != null) {
            operators.save(timeline::last);
        }
    }

    @Override
    public long eventCount() {
        return totals().total().count();
    }

    @Override
    public long eventsDigest() {
        return cells.number(DIGEST);
    }

    @Override
    public long firstEventTime() {
        return timeline.first();
    }

    @Override
    public long lastEventTime() {
        return timeline.last();
    }

    @Override
    public boolean hasEventSince(long second) {
        return timeline.hasEventSince(second);
    }

    /** The cost of the built-in features is at most proportional to the tiling's bucket budget. */
    @Override
    public Snapshot snapshot(AsOfTime asOf, TilingPolicy tiling, Lookahead lookahead) {
        Map<PreferenceAttribute, List<PreferenceAttribute.Weight>> weights = new EnumMap<>(PreferenceAttribute.class);
        EntityKindFeatures features = catalog.featuresOf(entity.kind());
        facets.forEach((facet, names) -> weights.put(facet, names.includingHeaviest(features.preferredNameLimit())));
        TalliesByAction totals = totals().copy();
        List<String> overflowing = overflow.actions();
        boolean withinBudget = overflowing.isEmpty() || ActionNameBudget.fits(totals, overflowing);
        List<String> separated = withinBudget
                ? overflowing
                : features.actions().stream().filter(overflow::has).toList();
        LifetimeAggregates lifetime = lifetime(overflow.separate(separated, 0, Long.MAX_VALUE, totals), weights);
        long lastTime = lifetime.lastTime();
        if (!asOf.counts(lastTime)) {
            throw new IllegalArgumentException("An event at " + lastTime + " was added, but does not count " + asOf);
        }
        SnapshotBuilder builder = new SnapshotBuilder(catalog, entity, asOf, tiling, lastTime);
        if (!withinBudget) {
            builder.listOnlyActionsOfFeatures();
        }
        timeline.forEachBetween(
                builder.oldestSecond(),
                Long.MAX_VALUE,
                builder::acceptsAsOneBucket,
                (first, last, tallies) ->
                        builder.addSeconds(first, last, overflow.separate(separated, first, last, tallies)));
        return builder.build(lifetime, operatorValuesAt(asOf.asOfTimeFor(lastTime)), lookahead, eventsDigest());
    }

    LifetimeAggregates lifetime(
            TalliesByAction totals, Map<PreferenceAttribute, List<PreferenceAttribute.Weight>> weights) {
        Map<DistinctCountDimension, Long> distinct = new EnumMap<>(DistinctCountDimension.class);
        for (DistinctCountDimension dimension : DistinctCountDimension.values()) {
            distinct.put(dimension, cells.number(new StateCellKey.DistinctValues(dimension)));
        }
        return new LifetimeAggregates(
                totals, Math.max(0, timeline.first()), Math.max(0, timeline.last()), distinct, weights);
    }

    OperatorValues operatorValuesAt(long asOfTime) {
        return operatorLayout.isEmpty() ? OperatorValues.NONE : operators().valuesAt(asOfTime);
    }

    private EntityOperatorState operators() {
        if (operators == null) {
            operators = new EntityOperatorState(operatorLayout, cells.pages());
        }
        return operators;
    }

    EventTallyTimeTree timeline() {
        return timeline;
    }

    private void countDistinct(DistinctCountDimension dimension, Event event, AddOrRetract delta) {
        String value = dimension.valueIn(event, entity.kind());
        if (value != null && cells.countReference(new StateCellKey.References(dimension, value), delta)) {
            cells.addTo(new StateCellKey.DistinctValues(dimension), delta.sign());
        }
    }

    TalliesByAction totals() {
        TalliesByAction stored = cells.get(TOTALS);
        return stored != null ? stored : new TalliesByAction();
    }
}
