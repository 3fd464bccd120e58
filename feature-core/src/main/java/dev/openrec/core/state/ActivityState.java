package dev.openrec.core.state;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Dimension;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.Facet;
import dev.openrec.core.feature.Lifetime;
import dev.openrec.core.feature.Measure;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotBuilder;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One entity's counted events, as counters that an event can be added to and taken back from.
 *
 * <p>Either touches a bounded number of cells, however many events the entity has, beside those of {@link
 * MeasureState}. No cell grows with the events, and one that returns to zero is removed. The caller adds an event only
 * once {@link AsOf#counts} it, and retracts only what it added.
 */
public final class ActivityState {
    private static final Cell.Totals TOTALS = new Cell.Totals();

    private final Catalog catalog;
    private final Entity entity;
    private final Cells cells;
    private final ActiveSeconds seconds;

    public ActivityState(Catalog catalog, Entity entity, Cells cells) {
        this.catalog = catalog;
        this.entity = entity;
        this.cells = cells;
        this.seconds = new ActiveSeconds(cells);
    }

    public void add(Event event) {
        change(event, Tally.of(event));
    }

    public void retract(Event event) {
        change(event, Tally.of(event).negated());
    }

    /** Costs in proportion to the snapshot's own size, and to the number of names in the entity's facets. */
    public Snapshot snapshot(AsOf asOf) {
        long lastTime = seconds.last();
        if (!asOf.counts(lastTime)) {
            throw new IllegalArgumentException("An event at " + lastTime + " was added, but does not count " + asOf);
        }
        SnapshotBuilder builder = new SnapshotBuilder(catalog, entity, asOf, lastTime);
        seconds.forEachNewestFirst(
                builder.oldestSecond(), second -> builder.addSecond(second, tallies(new Cell.Second(second))));
        Map<Dimension, Long> distinct = new EnumMap<>(Dimension.class);
        for (Dimension dimension : Dimension.values()) {
            distinct.put(dimension, cells.number(new Cell.DistinctValues(dimension)));
        }
        Map<Facet, Map<String, BigDecimal>> weights = new EnumMap<>(Facet.class);
        for (Facet facet : facets()) {
            weights.put(facet, new FacetWeights(cells, facet).all());
        }
        Map<Measure, Double> measured = new HashMap<>();
        measures().forEach(state -> measured.put(state.measure(), state.value()));
        return builder.build(new Lifetime(tallies(TOTALS), seconds.first(), lastTime, distinct, weights, measured));
    }

    private void change(Event event, Tally change) {
        long sign = change.count();
        addTo(TOTALS, event, change);
        long inSecond = addTo(new Cell.Second(event.time()), event, change);
        if (inSecond == 0) {
            seconds.remove(event.time());
        } else if (inSecond == sign) {
            seconds.add(event.time());
        }
        for (Dimension dimension : Dimension.values()) {
            String value = dimension.valueIn(event, entity.kind());
            if (value != null && cells.refer(new Cell.References(dimension, value), sign)) {
                cells.addTo(new Cell.DistinctValues(dimension), sign);
            }
        }
        measures().forEach(measure -> measure.change(event, sign));
        for (Facet facet : facets()) {
            Facet.Vote vote = facet.voteOf(event);
            if (vote != null) {
                new FacetWeights(cells, facet).add(vote.name(), vote.weight().multiply(BigDecimal.valueOf(sign)));
            }
        }
    }

    /** Returns how many events the cell now counts. */
    private long addTo(Cell.OfTallies cell, Event event, Tally change) {
        Tallies tallies = tallies(cell);
        tallies.add(event.action(), change);
        if (tallies.isEmpty()) {
            cells.remove(cell);
        } else {
            cells.put(cell, tallies);
        }
        return tallies.total().count();
    }

    private Tallies tallies(Cell.OfTallies cell) {
        Tallies stored = cells.get(cell);
        return stored != null ? stored : new Tallies();
    }

    private List<Facet> facets() {
        return catalog.featuresOf(entity.kind()).facets();
    }

    private List<MeasureState> measures() {
        List<MeasureState> states = new ArrayList<>();
        for (Measure measure : catalog.featuresOf(entity.kind()).measures()) {
            states.add(new MeasureState(cells, measure, states.size()));
        }
        return states;
    }
}
