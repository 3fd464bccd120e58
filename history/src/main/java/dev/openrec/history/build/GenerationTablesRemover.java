package dev.openrec.history.build;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.removal.RemovalFilter;
import dev.openrec.history.sorted.SortedTableEditor;
import dev.openrec.history.tables.EntityEventTable;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.LedgerCounts;
import dev.openrec.history.task.ShuffleFile;
import dev.openrec.history.task.ShuffleReader;
import dev.openrec.history.task.ShuffleWriter;
import dev.openrec.history.task.TaskRunner;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Removes mutations from a generation's tables, so that the tables are those of a history that never had them. The removal
 * writes delta files, and the removed bytes stay in the older files until the tables are merged.
 */
public record GenerationTablesRemover(TaskRunner runner, TableOutput output, Catalog catalog) {
    /** After an expiry, tables are merged much sooner than after new history, since the purpose is to free space. */
    private static final double MIN_DELTA_SHARE_AFTER_EXPIRY = 0.06;

    /**
     * The result of the first step.
     *
     * @param tables only their ledger may be read
     * @param liveEvents how many live events have been removed
     * @param liveUsers how many live profiles of users have been removed
     * @param sources the numbers of the files that the removed mutations were first read from
     */
    public record LedgerRemoval(
            GenerationTables tables,
            long liveEvents,
            long liveUsers,
            BitSet sources,
            List<ShuffleFile> eventRemovals) {}

    /** The entities and the keys of the event sets that the removed events name. */
    public record NamedByEvents(Set<EntityRef> entities, Set<String> eventSets) implements Serializable {
        private static NamedByEvents none() {
            return new NamedByEvents(new HashSet<>(), new HashSet<>());
        }
    }

    private record Removed(
            List<GenerationBucket> buckets, LedgerCounts change, BitSet sources, ShuffleFile eventRemovals)
            implements Serializable {}

    public LedgerRemoval removeFromLedger(GenerationTables tables, RemovalFilter filter) {
        TableOutput unmerged = output.withoutMerges();
        int buckets = tables.buckets().size();
        List<Removed> tasks = runner.run(
                "Removing from the ledger",
                TaskRunner.split(tables.buckets(), 4 * runner.cores()),
                (some, scratch) -> removeFrom(some, filter, unmerged, buckets, scratch));
        LedgerCounts change = tasks.stream().map(Removed::change).reduce(LedgerCounts.NONE, LedgerCounts::plus);
        BitSet sources = new BitSet();
        tasks.forEach(task -> sources.or(task.sources));
        return new LedgerRemoval(
                tables.withBuckets(tasks.stream()
                                .flatMap(task -> task.buckets.stream())
                                .toList())
                        .withCounts(tables.counts().plus(change)),
                -change.events(),
                -change.users(),
                sources,
                tasks.stream().map(Removed::eventRemovals).toList());
    }

    /** Gathers the result in this process's memory. */
    public NamedByEvents namedBy(LedgerRemoval removal) {
        List<ShuffleFile> files = removal.eventRemovals;
        NamedByEvents all = NamedByEvents.none();
        for (NamedByEvents some : runner.run(
                "Listing the affected keys",
                ShuffleFile.bucketsIn(files).stream().boxed().toList(),
                (bucket, scratch) -> namedIn(files, bucket, scratch))) {
            all.entities.addAll(some.entities);
            all.eventSets.addAll(some.eventSets);
        }
        return all;
    }

    /** The second step. The tables' state must suit the catalog. */
    public GenerationTables removeFromEntities(LedgerRemoval removal) {
        GenerationTables tables = removal.tables;
        List<GenerationBucket> named = ShuffleFile.bucketsIn(removal.eventRemovals).stream()
                .mapToObj(tables.buckets()::get)
                .toList();
        return tables.withBuckets(runner.run(
                "Retracting events",
                named,
                new EntityUpdateTask(
                        removal.eventRemovals,
                        output.withoutMerges(),
                        EntityUpdateTask.StateWork.REMOVE,
                        catalog,
                        tables.countedUpTo())));
    }

    /** Merges the tables whose deltas have grown to a small share of their size. */
    public GenerationTables reclaimSpace(GenerationTables tables) {
        return merged(tables, MIN_DELTA_SHARE_AFTER_EXPIRY);
    }

    /** Returns tables whose files hold no byte of anything that has been removed. */
    public GenerationTables purge(GenerationTables tables) {
        if (catalog.kinds().stream()
                .allMatch(kind -> catalog.featuresOf(kind).operators().isEmpty())) {
            return merged(tables, 0);
        }
        // An operator's B+ tree may keep a retracted key as a separator of its pages.
        EntityUpdateTask recompute = new EntityUpdateTask(
                List.of(), output, EntityUpdateTask.StateWork.RECOMPUTE, catalog, tables.countedUpTo());
        return merged(tables.withBuckets(runner.run("Computing features", tables.buckets(), recompute)), 0);
    }

    private GenerationTables merged(GenerationTables tables, double minShare) {
        TableOutput out = output;
        return tables.withBuckets(runner.run(
                "Merging tables",
                tables.buckets(),
                (bucket, scratch) -> new GenerationBucket(
                        bucket.number(),
                        out.mergedFrom(minShare, bucket.ledger(), "ledger", bucket.number()),
                        out.mergedFrom(minShare, bucket.events(), "events", bucket.number()),
                        out.mergedFrom(minShare, bucket.state(), "state", bucket.number()),
                        bucket.statistics())));
    }

    private static NamedByEvents namedIn(List<ShuffleFile> files, int bucket, File scratch) throws IOException {
        NamedByEvents named = NamedByEvents.none();
        try (ShuffleReader in = new ShuffleReader(scratch)) {
            in.read(files, bucket).forEachRemaining(entry -> {
                EntityEventTable.EntityEvent removed = EntityEventTable.EntityEvent.read(entry);
                named.entities.add(removed.entity());
                if (removed.entity().kind().equals(EntityKind.USER)) {
                    removed.members().forEach(member -> named.eventSets.add(member.key()));
                }
            });
        }
        return named;
    }

    private static Removed removeFrom(
            List<GenerationBucket> some, RemovalFilter filter, TableOutput output, int buckets, File scratch)
            throws IOException {
        List<GenerationBucket> updated = new ArrayList<>();
        LedgerCounts change = LedgerCounts.NONE;
        BitSet sources = new BitSet();
        try (ShuffleWriter out = new ShuffleWriter(output.shuffles(), buckets)) {
            for (GenerationBucket bucket : some) {
                try (SortedTableEditor ledger =
                        new SortedTableEditor(output.root(), bucket.ledger(), scratch, TaskRunner.bufferBytes())) {
                    LedgerRemover remover = new LedgerRemover(
                            ledger, (event, delta) -> EntityEventChange.sendRemoval(event, delta, out));
                    remover.remove(filter::removes, filter::mayRemoveEventAt);
                    updated.add(bucket.withLedger(
                            ledger.finish(output.tables(), TableOutput.fileName("ledger", bucket.number()))));
                    change = change.plus(remover.counts());
                    sources.or(remover.sources());
                }
            }
            return new Removed(updated, change, sources, out.finish());
        }
    }
}
