package dev.openrec.rebuild.recompute;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.fold.BatchSnapshotAggregator;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.files.SpillingDistinctCounter;
import dev.openrec.history.tables.EntityEventTable;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One entity's live events, newest first, from which its snapshots are computed. The first few thousand events are in
 * memory. Any further events are streamed from the task's input, so they can be read only once, and only until the
 * task moves on to the next entity.
 */
public final class EntityEvents {
    /** An entity whose events weigh less than this is wholly in memory. */
    public static final int MAX_WEIGHT_IN_MEMORY = 5_000;

    /** An event weighs 1, plus 1 for every this many characters of its text. */
    private static final int CHARS_PER_WEIGHT = 1024;

    private final EntityRef entity;
    private final List<Event> inMemory = new ArrayList<>();
    private final PeekingIterator<Event> rest;
    final File scratch;
    private int weightInMemory;

    /** The as-of time of a snapshot, and the layout of its time buckets. */
    public record SnapshotSpec(AsOfTime asOf, TilingPolicy tiling, Lookahead lookahead) implements Serializable {
        /** Describes a snapshot that is not written to Redis. */
        public SnapshotSpec(AsOfTime asOf, TilingPolicy tiling) {
            this(asOf, tiling, Lookahead.NONE);
        }
    }

    EntityEvents(EntityRef entity, PeekingIterator<Event> events, File scratch) {
        this.entity = entity;
        this.rest = events;
        this.scratch = scratch;
        while (weightInMemory < MAX_WEIGHT_IN_MEMORY && events.hasNext()) {
            Event event = events.next();
            inMemory.add(event);
            weightInMemory += 1 + event.textLength() / CHARS_PER_WEIGHT;
        }
    }

    /** Takes the entries of one entity, of which there must be at least one. */
    public static EntityEvents of(PeekingIterator<EntityEventTable.EntityEvent> entries, File scratch) {
        return new EntityEvents(
                entries.peek().entity(),
                PeekingIterator.generate(
                        () -> entries.hasNext() && entries.peek().isLive()
                                ? entries.next().event()
                                : null),
                scratch);
    }

    public EntityRef entity() {
        return entity;
    }

    public int weightInMemory() {
        return weightInMemory;
    }

    /** Returns the time of the newest event that counts at {@code asOf}, or 0 if no event counts. */
    public long newestEventTime(AsOfTime asOf) {
        // Future events may have filled the memory. Skipping the streamed ones is safe, because no snapshot as of this
        // time or an earlier one counts them.
        while (rest.nextIf(event -> !asOf.counts(event.time())) != null) {}
        return Stream.concat(inMemory.stream(), rest.hasNext() ? Stream.of(rest.peek()) : Stream.empty())
                .mapToLong(Event::time)
                .filter(asOf::counts)
                .findFirst()
                .orElse(0);
    }

    /** Returns all the events. No other method may have read the streamed events before. */
    Iterator<Event> events() {
        Iterator<Event> first = inMemory.iterator();
        return PeekingIterator.generate(() -> first.hasNext() ? first.next() : rest.nextIf(event -> true));
    }

    public Snapshot snapshot(Catalog catalog, SnapshotSpec spec) {
        return snapshots(catalog, List.of(spec)).get(0).get();
    }

    /** Returns one snapshot for each spec. If all the events are in memory, each snapshot is computed on demand. */
    public List<Supplier<Snapshot>> snapshots(Catalog catalog, List<SnapshotSpec> specs) {
        if (weightInMemory < MAX_WEIGHT_IN_MEMORY) {
            return specs.stream()
                    .<Supplier<Snapshot>>map(
                            spec -> () -> aggregateInMemory(catalog, spec).finish())
                    .toList();
        }
        List<Fold> folds =
                specs.stream().map(spec -> aggregateInMemory(catalog, spec)).toList();
        rest.forEachRemaining(event -> folds.forEach(fold -> fold.aggregator.add(event)));
        return folds.stream()
                .map(Fold::finish)
                .<Supplier<Snapshot>>map(snapshot -> () -> snapshot)
                .toList();
    }

    private Fold aggregateInMemory(Catalog catalog, SnapshotSpec spec) {
        SpillingPageStore pages = new SpillingPageStore(scratch);
        BatchSnapshotAggregator aggregator = new BatchSnapshotAggregator(
                catalog,
                entity,
                spec.asOf(),
                spec.tiling(),
                spec.lookahead(),
                () -> new SpillingDistinctCounter(scratch),
                () -> new SpillingWeightSums(scratch),
                pages);
        inMemory.forEach(aggregator::add);
        return new Fold(aggregator, pages);
    }

    private record Fold(BatchSnapshotAggregator aggregator, SpillingPageStore pages) {
        Snapshot finish() {
            try (pages) {
                return aggregator.finish();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
