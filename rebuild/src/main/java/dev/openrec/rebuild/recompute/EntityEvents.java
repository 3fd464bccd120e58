package dev.openrec.rebuild.recompute;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.fold.BatchSnapshotAggregator;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.SpillingDistinctCounter;
import dev.openrec.rebuild.spark.PeekingIterator;
import java.io.File;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;
import org.jspecify.annotations.Nullable;

/**
 * One entity's live events, newest first. The first few thousand are in memory. If there are more, they are read from
 * the task's input, and so only once, and only until the next activity is asked for.
 */
public final class EntityEvents {
    /** An activity with fewer events is wholly in memory. */
    public static final int MAX_WEIGHT_IN_MEMORY = 5_000;

    /** A larger event counts as several. */
    private static final int CHARS_PER_WEIGHT = 1024;

    private final Entity entity;
    private final List<Event> inMemory = new ArrayList<>();
    private final PeekingIterator<Event> rest;
    private int weightInMemory;

    /** The moment of a snapshot, and how its buckets are laid out. */
    public record SnapshotSpec(AsOf asOf, TilingPolicy tiling) implements Serializable {}

    EntityEvents(Entity entity, PeekingIterator<Event> events) {
        this.entity = entity;
        this.rest = events;
        while (weightInMemory < MAX_WEIGHT_IN_MEMORY && events.hasNext()) {
            Event event = events.next();
            inMemory.add(event);
            weightInMemory += 1 + event.textLength() / CHARS_PER_WEIGHT;
        }
    }

    public Entity entity() {
        return entity;
    }

    public int weightInMemory() {
        return weightInMemory;
    }

    /** The time of the newest event that counts at this moment, or 0. */
    public long newestEventTime(AsOf asOf) {
        // Those that do not count yet can fill the memory. No snapshot of this moment or an earlier one needs them.
        while (rest.nextIf(event -> !asOf.counts(event.time())) != null) {}
        return Stream.concat(inMemory.stream(), rest.hasNext() ? Stream.of(rest.peek()) : Stream.empty())
                .mapToLong(Event::time)
                .filter(asOf::counts)
                .findFirst()
                .orElse(0);
    }

    /** All of the events. Call it before anything else has read them. */
    Iterator<Event> events() {
        return new PeekingIterator<>() {
            private final Iterator<Event> first = inMemory.iterator();

            @Override
            protected @Nullable Event computeNext() {
                return first.hasNext() ? first.next() : rest.nextIf(event -> true);
            }
        };
    }

    public Snapshot snapshot(Catalog catalog, SnapshotSpec view) {
        return snapshots(catalog, List.of(view)).get(0).get();
    }

    /** A snapshot for each view. Where the events are in memory, each is computed only when it is asked for. */
    public List<Supplier<Snapshot>> snapshots(Catalog catalog, List<SnapshotSpec> views) {
        if (weightInMemory < MAX_WEIGHT_IN_MEMORY) {
            return views.stream()
                    .<Supplier<Snapshot>>map(
                            view -> () -> foldEventsInMemory(catalog, view).finish())
                    .toList();
        }
        List<BatchSnapshotAggregator> folds =
                views.stream().map(view -> foldEventsInMemory(catalog, view)).toList();
        rest.forEachRemaining(event -> folds.forEach(fold -> fold.add(event)));
        return folds.stream()
                .map(BatchSnapshotAggregator::finish)
                .<Supplier<Snapshot>>map(snapshot -> () -> snapshot)
                .toList();
    }

    private BatchSnapshotAggregator foldEventsInMemory(Catalog catalog, SnapshotSpec view) {
        File scratch = new File(SparkFiles.getRootDirectory());
        BatchSnapshotAggregator fold = new BatchSnapshotAggregator(
                catalog,
                entity,
                view.asOf(),
                view.tiling(),
                () -> new SpillingDistinctCounter(scratch),
                () -> new SpillingWeightSums(scratch));
        inMemory.forEach(fold::add);
        return fold;
    }
}
