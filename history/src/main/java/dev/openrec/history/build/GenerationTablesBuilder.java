package dev.openrec.history.build;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.LedgerCounts;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.history.task.ShuffleFile;
import dev.openrec.history.task.TaskRunner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds lines of history to a generation's tables, in three steps: it parses the lines, resolves them in the ledger, and
 * applies the resulting changes to the entities. Each step works only on the buckets that have new input, and writes
 * only delta files. A full rebuild is the same work, starting from empty tables.
 *
 * @param base the tables to start from, which are not changed. They must be empty, or {@linkplain GenerationTables#hasEventsFor suit} the catalog.
 * @param slices the history that {@code base} lacks
 * @param owners the entities whose events and state may be read in the result. The ledger is always whole.
 */
public record GenerationTablesBuilder(
        TaskRunner runner,
        TableOutput output,
        GenerationTables base,
        List<HistoryFileSlice> slices,
        OwnerSelection owners) {
    private static final int MIN_BUCKETS = 4;

    /** A bucket of this much history is sorted in memory. Beyond {@link #MANY_BUCKETS}, buckets grow instead. */
    private static final long HISTORY_BYTES_PER_BUCKET = 48 << 20;

    private static final int MANY_BUCKETS = 256;
    private static final long MAX_HISTORY_BYTES_PER_BUCKET = 512 << 20;

    private static final long MIN_TASK_BYTES = 256 << 10;

    /** Several tasks for each core keep the cores busy to the end, and few tasks keep the shuffle files few. */
    private static final int TASKS_PER_CORE = 4;

    private record ResolvedLedger(GenerationTables tables, List<ShuffleFile> eventChanges) {}

    public GenerationTablesBuilder(
            TaskRunner runner, TableOutput output, GenerationTables base, List<HistoryFileSlice> slices) {
        this(runner, output, base, slices, OwnerSelection.all());
    }

    /** Returns a builder that skips all other entities. Its tables must not be stored. */
    public GenerationTablesBuilder onlyFor(OwnerSelection selected) {
        return new GenerationTablesBuilder(runner, output, base, slices, selected);
    }

    /** Returns the number of buckets for new tables. */
    public static int bucketsFor(long historyBytes) {
        long small = Math.min(MANY_BUCKETS, historyBytes / HISTORY_BYTES_PER_BUCKET);
        return (int) Math.max(Math.max(MIN_BUCKETS, small), historyBytes / MAX_HISTORY_BYTES_PER_BUCKET);
    }

    /** Returns tables of which only the ledger may be read. */
    public GenerationTables buildLedger(Catalog catalog) throws IOException {
        return resolve(catalog, null).tables;
    }

    /** Returns tables with the ledger and the events by entity, but without entity state. */
    public GenerationTables buildEvents(Catalog catalog) throws IOException {
        return updateEntities(resolve(catalog, owners), EntityUpdateTask.StateWork.DISCARD, catalog, 0);
    }

    /**
     * Returns all tables. If the base's state does not suit the catalog or the time, the state is computed again from
     * the stored events.
     *
     * @param chooseTime gets tables of which only the ledger may be read, and returns the time that decides which events count
     */
    public GenerationTables buildAll(Catalog catalog, Function<GenerationTables, AsOfTime> chooseTime)
            throws IOException {
        ResolvedLedger resolved = resolve(catalog, owners);
        AsOfTime asOf = chooseTime.apply(resolved.tables);
        boolean canUpdate = base.counts().lines() == 0 || base.hasStateFor(catalog, asOf);
        return updateEntities(
                resolved,
                canUpdate ? EntityUpdateTask.StateWork.UPDATE : EntityUpdateTask.StateWork.RECOMPUTE,
                catalog,
                asOf.lastCounted());
    }

    private ResolvedLedger resolve(Catalog catalog, @Nullable OwnerSelection receivers) throws IOException {
        if (base.counts().lines() > 0 && !base.hasEventsFor(catalog)) {
            throw new IllegalArgumentException(
                    "The base's events have other fields than " + catalog.stamp() + " needs");
        }
        List<HistoryFile> files =
                slices.stream().map(HistoryFileSlice::file).distinct().toList();
        List<HistoryParseTask.Parsed> parsed = runner.run(
                "Reading history",
                parseInputs(files),
                new HistoryParseTask(output.shuffles(), base.buckets().size(), catalog.projection()));
        List<ShuffleFile> mutations =
                parsed.stream().map(HistoryParseTask.Parsed::mutations).toList();
        List<GenerationBucket> named = ShuffleFile.bucketsIn(mutations).stream()
                .mapToObj(base.buckets()::get)
                .toList();
        List<LedgerUpdateTask.Resolved> resolved = runner.run(
                "Resolving history",
                TaskRunner.split(named, TASKS_PER_CORE * runner.cores()),
                new LedgerUpdateTask(mutations, output, base.buckets().size(), receivers));
        ShuffleFile.deleteAll(mutations);
        LedgerCounts counts = Stream.concat(
                        parsed.stream().map(HistoryParseTask.Parsed::counts),
                        resolved.stream().map(LedgerUpdateTask.Resolved::counts))
                .reduce(base.counts(), LedgerCounts::plus);
        if (counts.winners() == 0
                && !slices.isEmpty()
                && slices.get(0).exclusions().version() == 0) {
            String example = counts.firstJunk().values().stream()
                    .findFirst()
                    .map(junk -> " See " + junk)
                    .orElse("");
            throw new OpenrecException("The history at " + slices.get(0).folder() + " has no valid message." + example);
        }
        GenerationTables tables = new GenerationTables(
                GenerationTables.RULES,
                catalog.projection().layout(),
                "",
                0,
                counts,
                base.sources().withAdded(files, output.tables()),
                base.withBuckets(resolved.stream()
                                .flatMap(task -> task.buckets().stream())
                                .toList())
                        .buckets());
        return new ResolvedLedger(
                tables,
                resolved.stream().map(LedgerUpdateTask.Resolved::eventChanges).toList());
    }

    private List<ArrayList<HistoryParseTask.NumberedSlice>> parseInputs(List<HistoryFile> files) {
        Map<HistoryFile, Long> numbers = new HashMap<>();
        files.forEach(file -> numbers.put(file, base.sources().count() + numbers.size()));
        long bytes = slices.stream().mapToLong(HistoryFileSlice::bytes).sum();
        return HistoryFileSlice.groupIntoTasks(
                        slices, Math.max(MIN_TASK_BYTES, bytes / TASKS_PER_CORE / runner.cores() + 1))
                .stream()
                .filter(task -> !task.isEmpty())
                .map(task -> task.stream()
                        .map(slice ->
                                new HistoryParseTask.NumberedSlice(slice, requireNonNull(numbers.get(slice.file()))))
                        .collect(Collectors.toCollection(ArrayList::new)))
                .toList();
    }

    private GenerationTables updateEntities(
            ResolvedLedger resolved, EntityUpdateTask.StateWork work, Catalog catalog, long countedUpTo) {
        GenerationTables tables = resolved.tables;
        BitSet changed = ShuffleFile.bucketsIn(resolved.eventChanges);
        List<GenerationBucket> due = owners.bucketsAmong(tables.buckets().size()).stream()
                .mapToObj(tables.buckets()::get)
                .filter(bucket -> changed.get(bucket.number())
                        || work != EntityUpdateTask.StateWork.UPDATE
                        || bucket.statistics().firstUncountedEvent() <= countedUpTo)
                .toList();
        List<GenerationBucket> updated = runner.run(
                "Computing features",
                due,
                new EntityUpdateTask(resolved.eventChanges, output, work, catalog, countedUpTo));
        ShuffleFile.deleteAll(resolved.eventChanges);
        return new GenerationTables(
                tables.rules(),
                tables.eventLayout(),
                work == EntityUpdateTask.StateWork.DISCARD ? "" : GenerationTables.stateLayoutFor(catalog),
                countedUpTo,
                tables.counts(),
                tables.sources(),
                tables.withBuckets(updated).buckets());
    }
}
