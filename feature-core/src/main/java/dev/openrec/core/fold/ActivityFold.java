package dev.openrec.core.fold;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Dimension;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.Facet;
import dev.openrec.core.feature.Lifetime;
import dev.openrec.core.feature.Measure;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.ActionBudget;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotBuilder;
import dev.openrec.core.snapshot.Tiling;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Folds one entity's live events, newest first, into its snapshot. No event is kept. */
public final class ActivityFold {
    private static final List<Dimension> DIMENSIONS = List.of(Dimension.values());

    private final Catalog catalog;
    private final Entity entity;
    private final AsOf asOf;
    private final Tiling tiling;

    private final Tallies lifetime = new Tallies();
    private final Map<Dimension, DistinctCounter> distinct = new EnumMap<>(Dimension.class);
    private final Map<Facet, WeightSums> weights = new EnumMap<>(Facet.class);

    private final Map<Measure, MeasureFold> measures = new HashMap<>();

    private @Nullable SnapshotBuilder snapshot;
    private long lastTime;
    private long second;
    private Tallies inSecond = new Tallies();

    private boolean overActionBudget;

    public ActivityFold(Catalog catalog, Entity entity, AsOf asOf, Tiling tiling, Supplier<DistinctCounter> counters) {
        this(catalog, entity, asOf, tiling, counters, MemoryWeightSums::new);
    }

    public ActivityFold(
            Catalog catalog,
            Entity entity,
            AsOf asOf,
            Tiling tiling,
            Supplier<DistinctCounter> counters,
            Supplier<WeightSums> sums) {
        this.tiling = tiling;
        this.catalog = catalog;
        this.entity = entity;
        this.asOf = asOf;
        for (Dimension dimension : Dimension.values()) {
            distinct.put(dimension, counters.get());
        }
        for (Facet facet : catalog.featuresOf(entity.kind()).facets()) {
            weights.put(facet, sums.get());
        }
        for (Measure measure : catalog.featuresOf(entity.kind()).measures()) {
            measures.put(measure, new MeasureFold(measure, counters));
        }
    }

    /** Events that do not count yet are passed over. */
    public void add(Event event) {
        if (!asOf.counts(event.time())) {
            return;
        }
        boolean newDay =
                snapshot == null || event.time() / EpochTime.SECONDS_PER_DAY != second / EpochTime.SECONDS_PER_DAY;
        if (snapshot == null) {
            lastTime = event.time();
            snapshot = new SnapshotBuilder(catalog, entity, asOf, tiling, lastTime);
        } else if (event.time() > second) {
            throw new IllegalArgumentException("Events must come newest first: " + event.time() + " after " + second);
        } else if (event.time() < second) {
            endSecond(snapshot);
        }
        second = event.time();

        Tally tally = Tally.of(event);
        String action = overActionBudget ? catalog.featuresOf(entity.kind()).actionReadIn(event) : event.action();
        int actionsBefore = lifetime.size();
        lifetime.add(action, tally);
        if (lifetime.size() > actionsBefore && !ActionBudget.fits(lifetime, List.of())) {
            overActionBudget = true;
            snapshot.listOnlyActionsOfFeatures();
        }
        if (second >= snapshot.oldestSecond()) {
            inSecond.add(action, tally);
        }
        for (Dimension dimension : DIMENSIONS) {
            String value = dimension != Dimension.DAY || newDay ? dimension.valueIn(event, entity.kind()) : null;
            if (value != null) {
                requireNonNull(distinct.get(dimension)).add(value);
            }
        }
        if (!measures.isEmpty()) {
            measures.values().forEach(measure -> measure.add(event));
        }
        weights.forEach((facet, sums) -> {
            Facet.Vote vote = facet.voteOf(event);
            if (vote != null) {
                sums.add(vote);
            }
        });
    }

    /** Ends the fold. With no events the snapshot is all zeros. */
    public Snapshot finish() {
        SnapshotBuilder builder = snapshot != null ? snapshot : new SnapshotBuilder(catalog, entity, asOf, tiling, 0);
        endSecond(builder);
        Map<Dimension, Long> counts = new EnumMap<>(Dimension.class);
        distinct.forEach((dimension, counter) -> counts.put(dimension, counter.finish()));
        Map<Measure, Double> measured = new HashMap<>();
        measures.forEach((measure, fold) -> measured.put(measure, fold.finish()));
        Map<Facet, List<Facet.Vote>> votes = new EnumMap<>(Facet.class);
        weights.forEach((facet, sums) ->
                votes.put(facet, sums.finish(catalog.featuresOf(entity.kind()).namesRead())));
        return builder.build(new Lifetime(lifetime, second, lastTime, counts, votes, measured));
    }

    private void endSecond(SnapshotBuilder builder) {
        if (!inSecond.isEmpty()) {
            builder.addSecond(second, inSecond);
            inSecond = new Tallies();
        }
    }
}
