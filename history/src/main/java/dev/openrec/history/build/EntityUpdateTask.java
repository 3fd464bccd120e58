package dev.openrec.history.build;

import dev.openrec.core.feature.Catalog;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedFileWriter;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableReader;
import dev.openrec.history.tables.EntityEventTable;
import dev.openrec.history.tables.EntityStatistics;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.task.ShuffleFile;
import dev.openrec.history.task.ShuffleReader;
import dev.openrec.history.task.TaskRunner;
import java.io.File;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Applies the event changes to one bucket's events and entity state.
 *
 * @param countedUpTo the state is to count the events up to this epoch second
 */
record EntityUpdateTask(
        List<ShuffleFile> eventChanges, TableOutput output, StateWork work, Catalog catalog, long countedUpTo)
        implements TaskRunner.Task<GenerationBucket, GenerationBucket> {
    /** What the task does with the bucket's state. */
    enum StateWork {
        UPDATE,

        /** The changes are removals, which leave no record of their events. */
        REMOVE,
        /** Discards the state, and computes it again from the bucket's events. */
        RECOMPUTE,

        DISCARD
    }

    @Override
    public GenerationBucket run(GenerationBucket bucket, File scratch) throws IOException {
        if (work == StateWork.UPDATE) {
            try (EntityStateTableUpdater state = openState(bucket, scratch)) {
                state.countDueEvents();
                SortedTable events = updateEvents(bucket, scratch, entry -> state.apply(EntityEventChange.read(entry)));
                return state.finish(output).withEvents(events);
            }
        }
        if (work == StateWork.REMOVE) {
            return remove(bucket, scratch);
        }
        GenerationBucket stateless = bucket.withEvents(updateEvents(bucket, scratch, entry -> {}))
                .withState(SortedTable.EMPTY, EntityStatistics.NONE);
        if (work == StateWork.DISCARD) {
            return stateless;
        }
        try (EntityStateTableUpdater state = openState(stateless, scratch);
                SortedTableReader events = new SortedTableReader(output.root(), stateless.events())) {
            events.scanAll().forEachRemaining(entry -> state.apply(EntityEventChange.read(entry)));
            return state.finish(output);
        }
    }

    private GenerationBucket remove(GenerationBucket bucket, File scratch) throws IOException {
        SortedTable events = updateEvents(bucket, scratch, entry -> {});
        try (EntityStateTableUpdater state = openState(bucket, scratch);
                SortedTableReader remaining = new SortedTableReader(output.root(), events);
                ShuffleReader in = new ShuffleReader(scratch)) {
            state.countDueEvents();
            PeekingIterator.groupAdjacent(
                            PeekingIterator.mapping(in.read(eventChanges, bucket.number()), EntityEventChange::read),
                            removal -> removal.event().entity(),
                            removals -> removals)
                    .forEachRemaining(removals -> state.remove(removals, new EntityEventTable(remaining)));
            return state.finish(output).withEvents(events);
        }
    }

    private EntityStateTableUpdater openState(GenerationBucket bucket, File scratch) {
        return new EntityStateTableUpdater(output.root(), bucket, catalog, countedUpTo, scratch);
    }

    private SortedTable updateEvents(GenerationBucket bucket, File scratch, Consumer<SortedEntry> onChange)
            throws IOException {
        try (ShuffleReader in = new ShuffleReader(scratch);
                SortedFileWriter delta =
                        new SortedFileWriter(output.tables(), TableOutput.fileName("events", bucket.number()))) {
            for (Iterator<SortedEntry> changes = in.read(eventChanges, bucket.number()); changes.hasNext(); ) {
                SortedEntry change = changes.next();
                delta.append(EntityEventChange.toTableEntry(change));
                onChange.accept(change);
            }
            return output.mergedIfDue(bucket.events().withDelta(delta.finish()), "events", bucket.number());
        }
    }
}
