package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Dimension;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.Facet;
import dev.openrec.core.feature.FeatureSet;
import dev.openrec.core.feature.Lifetime;
import dev.openrec.core.feature.Measure;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.ActionBudget;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotBuilder;
import dev.openrec.core.snapshot.Tiling;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One entity's counted events, as counters that an event can be added to and taken back from.
 *
 * <p>Either touches a bounded number of cells, however many events the entity has, beside those of a {@link
 * CellHeap}. No cell grows past a few kilobytes with the events, and one that returns to zero is removed. The
 * caller adds an event only once {@link AsOf#counts} it, and retracts only what it added.
 */
public final class ActivityState {
    private static final Cell.Totals TOTALS = new Cell.Totals();

    private final Catalog catalog;
    private final Entity entity;
    private final Cells cells;
    private final Timeline timeline;
    private final ActionOverflow overflow;
    private final Map<Facet, FacetWeights> facets = new EnumMap<>(Facet.class);
    private final List<MeasureState> measures = new ArrayList<>();

    public ActivityState(Catalog catalog, Entity entity, Cells cells) {
        this(catalog, entity, cells, catalog.featuresOf(entity.kind()).facets());
    }

    /** It keeps the weights of these facets only. */
    ActivityState(Catalog catalog, Entity entity, Cells cells, List<Facet> weighed) {
        this.catalog = catalog;
        this.entity = entity;
        this.cells = cells;
        this.timeline = new Timeline(cells);
        this.overflow = new ActionOverflow(cells);
        FeatureSet features = catalog.featuresOf(entity.kind());
        weighed.forEach(facet -> facets.put(facet, new FacetWeights(cells, facet.field())));
        features.measures().forEach(measure -> measures.add(new MeasureState(cells, measure, measures.size())));
    }

    public void add(Event event) {
        change(event, 1);
    }

    public void retract(Event event) {
        change(event, -1);
    }

    /** {@code sign} is 1 to add the event, and -1 to take it back. */
    public void change(Event event, int sign) {
        changeAllButCounterparts(event, sign);
        refer(Dimension.COUNTERPART, event, sign);
    }

    /** Tallies the event under this action, whatever the {@link ActionBudget}. The caller keeps such actions few. */
    void changeAs(String action, Event event, int sign) {
        changeAllButCounterparts(event, sign, totals(), action);
        refer(Dimension.COUNTERPART, event, sign);
    }

    /**
     * A user and an item have the same events in common, so an engine may count those once for both. It then reports
     * each pair's first and last to {@link #changeCounterparts}.
     */
    public void changeAllButCounterparts(Event event, int sign) {
        Tallies totals = totals();
        String action = requireNonNullElse(event.action(), "");
        if (overflow.takes(action, totals)) {
            overflow.change(event.time(), action, Tally.of(event, sign));
            action = "";
        }
        changeAllButCounterparts(event, sign, totals, action);
    }

    private void changeAllButCounterparts(Event event, int sign, Tallies totals, String action) {
        Tally change = Tally.of(event, sign);
        totals.add(action, change);
        if (totals.isEmpty()) {
            cells.remove(TOTALS);
        } else {
            cells.put(TOTALS, totals);
        }
        if (timeline.change(event.time(), action, change)) {
            cells.addTo(new Cell.DistinctValues(Dimension.DAY), sign);
        }
        refer(Dimension.SCENE, event, sign);
        for (MeasureState measure : measures) {
            measure.change(event, sign);
        }
        facets.forEach((facet, weights) -> {
            Facet.Vote vote = facet.voteOf(event);
            if (vote != null) {
                weights.add(
                        vote.name(), sign > 0 ? vote.weight() : vote.weight().negate());
            }
        });
    }

    public void changeCounterparts(long more) {
        cells.addTo(new Cell.DistinctValues(Dimension.COUNTERPART), more);
    }

    public Snapshot snapshot(AsOf asOf) {
        return snapshot(asOf, Tiling.DEFAULT);
    }

    /** Costs in proportion to the budget of buckets at most. */
    public Snapshot snapshot(AsOf asOf, Tiling tiling) {
        Map<Facet, List<Facet.Vote>> weights = new EnumMap<>(Facet.class);
        FeatureSet features = catalog.featuresOf(entity.kind());
        facets.forEach((facet, names) -> weights.put(facet, names.includingHeaviest(features.namesRead())));
        Tallies totals = totals().copy();
        List<String> overflowing = overflow.actions();
        boolean withinBudget = overflowing.isEmpty() || ActionBudget.fits(totals, overflowing);
        List<String> separated = withinBudget
                ? overflowing
                : features.actions().stream().filter(overflow::has).toList();
        Lifetime lifetime = lifetime(overflow.separate(separated, 0, Long.MAX_VALUE, totals), weights);
        long lastTime = lifetime.lastTime();
        if (!asOf.counts(lastTime)) {
            throw new IllegalArgumentException("An event at " + lastTime + " was added, but does not count " + asOf);
        }
        SnapshotBuilder builder = new SnapshotBuilder(catalog, entity, asOf, tiling, lastTime);
        if (!withinBudget) {
            builder.listOnlyActionsOfFeatures();
        }
        timeline.addTo(builder, (first, last, tallies) -> overflow.separate(separated, first, last, tallies));
        return builder.build(lifetime);
    }

    Lifetime lifetime(Map<Facet, List<Facet.Vote>> weights) {
        return lifetime(totals(), weights);
    }

    private Lifetime lifetime(Tallies totals, Map<Facet, List<Facet.Vote>> weights) {
        Map<Dimension, Long> distinct = new EnumMap<>(Dimension.class);
        for (Dimension dimension : Dimension.values()) {
            distinct.put(dimension, cells.number(new Cell.DistinctValues(dimension)));
        }
        Map<Measure, Double> measured = new HashMap<>();
        measures.forEach(state -> measured.put(state.measure(), state.value()));
        return new Lifetime(
                totals, Math.max(0, timeline.first()), Math.max(0, timeline.last()), distinct, weights, measured);
    }

    Timeline timeline() {
        return timeline;
    }

    private void refer(Dimension dimension, Event event, long sign) {
        String value = dimension.valueIn(event, entity.kind());
        if (value != null && cells.refer(new Cell.References(dimension, value), sign)) {
            cells.addTo(new Cell.DistinctValues(dimension), sign);
        }
    }

    Tallies totals() {
        Tallies stored = cells.get(TOTALS);
        return stored != null ? stored : new Tallies();
    }
}
