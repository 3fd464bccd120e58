package dev.openrec.retention.removal;

import dev.openrec.backfill.audit.RefreshAfterRemoval;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.core.retention.Retention;
import dev.openrec.history.build.GenerationTablesRemover;
import dev.openrec.history.folder.RejectedRecordFiles;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.removal.RemovalFilter;
import dev.openrec.history.removal.RemovedLines;
import dev.openrec.history.removal.VersionConflicts;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.HistoryLineFetcher;
import dev.openrec.history.tables.HistoryLinePosition;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseRowScanner;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Records a cut-off, and removes the events before it from history and from everything that is computed from history.
 *
 * @param allowsMost whether the cut-off may remove over half of the live events
 */
public record ExpiryJob(RemovalRequest request, Duration olderThan, boolean allowsMost) {
    /** Beyond this many lines, the list of their keys might not fit in memory, so all of Redis is compared instead. */
    private static final long MAX_LINES_TO_LIST_KEYS = 500_000;

    /**
     * What an expiry has removed, or would remove.
     *
     * @param firstDay the first day whose events still count
     * @param events the live events before the cut-off, of {@code eventsBefore} in all
     * @param replacedProfiles the versions of users and items that were replaced before the cut-off
     * @param bytes the size of the lines that leave history
     * @param redis null in a dry run, and if no Redis is named
     * @param streamIsPending whether a stream that is not running still counts the expired events in its state
     */
    public record Report(
            LocalDate firstDay,
            long events,
            long eventsBefore,
            long replacedProfiles,
            long filesDeleted,
            long filesRewritten,
            long bytes,
            long dailyPartitions,
            long rejectedFiles,
            RefreshAfterRemoval.@Nullable Result redis,
            long hbaseRows,
            boolean streamIsPending) {
        public boolean removesMost() {
            return 2 * events > eventsBefore;
        }
    }

    public ExpiryJob {
        if (olderThan.compareTo(Duration.ofDays(1)) < 0) {
            throw new UsageException(OptionNameInMessage.OLDER_THAN + " must be at least one day, as in 400d.");
        }
    }

    /** Returns the start of the UTC day in which events reach this age. */
    public static long cutOffFor(Duration age, Instant now) {
        return Math.max(0, now.minus(age).truncatedTo(ChronoUnit.DAYS).getEpochSecond());
    }

    public Report run(Retention retention, Clock clock, ProgressListener progress) {
        // The generation that a killed run has committed no longer knows the old profiles that are left in history.
        boolean wasKilled = new RemovalStore(request.data())
                .current().foldersToRewrite().stream().anyMatch(folder -> !folder.startsWith(EntityType.EVENT + "/"));
        return (wasKilled ? request.readingAllOfHistory() : request)
                .run("expire", clock, progress, run -> expire(run, retention, clock));
    }

    private Report expire(BatchJobContext run, Retention retention, Clock clock) throws IOException {
        HistoryRemoval removal = new HistoryRemoval(request, run);
        Exclusions current = removal.history().exclusions();
        long cutOff = Math.max(current.cutOff(), cutOffFor(olderThan, run.now()));
        Exclusions next = new Exclusions(current.version() + 1, cutOff, current.erased());
        VersionConflicts conflicts = removal.conflicts(new RemovalFilter.Expiry(next, Set.of()));
        RemovalFilter.Expiry filter = new RemovalFilter.Expiry(next, conflicts.replacedProfiles());
        GenerationTablesRemover.LedgerRemoval ledger = removal.remover().removeFromLedger(removal.tables(), filter);
        RemovedLines lines = RemovedLines.in(candidateFiles(removal, filter, ledger.sources()), filter, run.tasks());
        List<HistoryFile> whole = lines.byFile().keySet().stream()
                .filter(file -> !lines.keepsLinesOf(file))
                .toList();

        LocalDate firstDay = EpochTime.dayOf(cutOff);
        DailyPartitions daily = new DailyPartitions(request.data());
        Predicate<DailyPartitions.Partition> isExpired =
                partition -> partition.day().isBefore(firstDay);
        Report plan = new Report(
                firstDay,
                ledger.liveEvents(),
                removal.tables().counts().events(),
                conflicts.replacedProfiles().size(),
                whole.size(),
                lines.byFile().size() - whole.size(),
                lines.bytes(),
                daily.all().stream().filter(isExpired).count(),
                RejectedRecordFiles.expired(request.data(), retention, run.now())
                        .size(),
                null,
                0,
                false);
        if (request.source().dryRun()) {
            return plan;
        }
        if (plan.removesMost() && !allowsMost) {
            removal.abandon();
            throw new OpenrecException("Nothing has expired: the cut-off " + firstDay + " would remove " + plan.events
                    + " of the " + plan.eventsBefore + " events, which is over half. If that is what you want, add "
                    + OptionNameInMessage.ALLOW_MOST + ".");
        }

        if (removal.retract(conflicts)) {
            ledger = removal.remover().removeFromLedger(removal.tables(), filter);
        }
        RefreshAfterRemoval.Changes inRedis = request.redis() == null || lines.lines() > MAX_LINES_TO_LIST_KEYS
                ? null
                : new RefreshAfterRemoval.Changes(
                        current.version(), cutOff, removal.remover().namedBy(ledger));
        GenerationTables unmerged = removal.remover().removeFromEntities(ledger);
        boolean changes = cutOff > current.cutOff() || lines.lines() > 0;
        Set<String> discarded = pathsWithSources(whole, removal.history());
        HistoryRemoval.Committed committed =
                removal.commit(removal.remover().reclaimSpace(unmerged), lines, discarded, changes ? next : current);
        RemovalStore removals = new RemovalStore(request.data());
        if (changes) {
            removals.recordExpiry(
                    run.workspace(),
                    next,
                    discarded,
                    lines.byFile().keySet().stream()
                            .filter(lines::keepsLinesOf)
                            .map(HistoryFile::folder)
                            .collect(Collectors.toSet()));
        }
        AtomicLong hbaseRows = new AtomicLong();
        HistoryRemoval.Outcome outcome = removal.finish(
                committed, unmerged, filter, lines, inRedis, clock, remaining -> hbaseRows.set(deleteRows(next)));
        if (!removals.current().foldersToRewrite().isEmpty()) {
            removals.replace(run.workspace(), removals.current().withFoldersRewritten());
        }
        daily.delete(isExpired);
        RejectedRecordFiles.deleteExpired(request.data(), retention, run.now());
        return new Report(
                firstDay,
                plan.events,
                plan.eventsBefore,
                plan.replacedProfiles,
                plan.filesDeleted,
                outcome.files(),
                plan.bytes,
                plan.dailyPartitions,
                plan.rejectedFiles,
                outcome.redis(),
                hbaseRows.get(),
                StreamRestartWaiter.hasOlderState(
                        request.data(), committed.history().exclusions().version()));
    }

    /** Returns the expired partitions, those in which the ledger has found something to remove, and those that a killed run has left. */
    private HistoryListing candidateFiles(HistoryRemoval removal, RemovalFilter.Expiry filter, BitSet sources) {
        HistoryListing history = removal.history();
        try (HistoryLineFetcher lines =
                new HistoryLineFetcher(request.data().root(), removal.tables().sources(), history.folder())) {
            Set<String> folders =
                    new HashSet<>(new RemovalStore(request.data()).current().foldersToRewrite());
            sources.stream()
                    .forEach(source -> folders.add(lines.locate(new HistoryLinePosition(source, 0))
                            .file()
                            .folder()));
            return history.withFiles(history.files().stream()
                    .filter(file -> filter.isInExpiredPartition(file) || folders.contains(file.folder()))
                    .toList());
        }
    }

    /** The files that a merged file was made from may still exist, and must not come into view when it goes. */
    private static Set<String> pathsWithSources(List<HistoryFile> files, HistoryListing history) throws IOException {
        Set<String> paths = new TreeSet<>();
        for (HistoryFile file : files) {
            CompactionLineage.of(history.folder(), file).files().forEach(held -> paths.add(held.path()));
        }
        // A path that compaction has freed may since have been given to a file that stays.
        Set<HistoryFile> discarded = Set.copyOf(files);
        history.files().stream().filter(file -> !discarded.contains(file)).forEach(file -> paths.remove(file.path()));
        return paths;
    }

    private long deleteRows(Exclusions exclusions) {
        HBaseAddress hbase = request.hbase();
        if (hbase == null) {
            return 0;
        }
        try (HBaseRowScanner scanner = new HBaseRowScanner(hbase)) {
            // An earlier timestamp would make 'erase' take these deletions for its own, and wait for their compaction.
            return scanner.delete(
                    hbase.table(EntityType.EVENT),
                    row -> isExpired(row, exclusions),
                    exclusions.erased().latestMillis() + 1);
        }
    }

    private static boolean isExpired(HBaseRowScanner.StoredRow row, Exclusions exclusions) {
        try {
            return exclusions.reasonFor(
                            Message.parse(row.value(), EntityType.EVENT).mutation())
                    == RejectionException.Reason.EXPIRED;
        } catch (RejectionException notAnEvent) {
            return false;
        }
    }
}
