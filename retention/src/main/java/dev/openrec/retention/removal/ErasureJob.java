package dev.openrec.retention.removal;

import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.backfill.audit.RefreshAfterRemoval;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.build.GenerationTablesRemover;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RejectedRecordFiles;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.removal.RemovalFilter;
import dev.openrec.history.removal.RemovedLines;
import dev.openrec.history.removal.VersionConflicts;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.redis.ErasedUserKeys;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts users on the list of erased users, and removes all that they have done from history and from everything that is
 * computed from history. It also removes whatever is left of the users who were on the list before.
 *
 * @param users may be empty
 * @param recall publishes to the stores that the request names
 */
public record ErasureJob(RemovalRequest request, Set<String> users, RecallBuildPublisher recall) {
    private static final int KEY_BYTES = 32;

    /** A stream may store a rejected record this long after the erasure has begun, before it has noticed. */
    private static final Duration REJECTED_RECORD_DELAY = Duration.ofDays(1);

    public ErasureReport run(Clock clock, ProgressListener progress) {
        if (users.isEmpty() && new RemovalStore(request.data()).current().erasedUsers() == null) {
            throw new UsageException("No user has been erased in "
                    + request.data().root() + ". Name the users with " + OptionNameInMessage.USERS + " FILE.");
        }
        ErasureReport report = request.run("erase", clock, progress, run -> erase(run, clock));
        DerivedDataRefresh derived = new DerivedDataRefresh(request.source().forLaterStep(), recall);
        try {
            return request.source().dryRun() ? derived.plan(report) : derived.run(report, clock, progress);
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + request.data().root(), e);
        }
    }

    /** Counts the rejected records of erased users, and removes them if a workspace is given. A record that was stored well after a finished erasure is a new one. */
    static long rejectedRecords(DataFolder data, ErasedUsers erased, @Nullable JobWorkspace workspace)
            throws IOException {
        RemovalStore removals = new RemovalStore(data);
        long finishedUpTo = removals.current().erasureUnfinished()
                ? erased.latestMillis() - 1
                : removals.exclusions().erased().latestMillis();
        return RejectedRecordFiles.removeErased(
                data,
                erased,
                (erasedAt, storedAt) -> erasedAt.toEpochMilli() > finishedUpTo
                        || storedAt.isBefore(erasedAt.plus(REJECTED_RECORD_DELAY)),
                workspace);
    }

    private ErasureReport erase(BatchJobContext run, Clock clock) throws IOException {
        HistoryRemoval removal = new HistoryRemoval(request, run);
        Exclusions current = removal.history().exclusions();
        RemovalFilter.Erasure filter = new RemovalFilter.Erasure(
                new Exclusions(current.version() + 1, current.cutOff(), listWithUsers(current.erased(), run.now())),
                users);
        VersionConflicts conflicts = removal.conflicts(filter);
        filter = filter.withMutations(conflicts.deletesWithoutUser());
        RemovedLines lines = RemovedLines.in(removal.history(), filter, run.tasks());
        filter = filter.withMutations(lines.uncoveredMutations());
        ErasedUsers erased = filter.exclusions().erased();
        boolean dryRun = request.source().dryRun();
        if (!dryRun) {
            removal.retract(conflicts);
        }
        GenerationTablesRemover.LedgerRemoval ledger = removal.remover().removeFromLedger(removal.tables(), filter);
        long redisKeys = redisKeys(run, removal.tables(), erased);

        AtomicLong hbaseRows = new AtomicLong();
        RefreshAfterRemoval.Result redis = null;
        List<String> pending = new ArrayList<>();
        HBaseAddress hbase = request.hbase();
        if (dryRun && hbase != null) {
            try (RemainingData remaining = new RemainingData(run, ledger.tables())) {
                hbaseRows.set(new ErasedHBaseRows(hbase, erased, remaining).count());
            }
        } else if (!dryRun) {
            redis = remove(
                    run,
                    removal,
                    ledger,
                    filter,
                    lines,
                    clock,
                    remaining ->
                            hbaseRows.set(hbase == null ? 0 : new ErasedHBaseRows(hbase, erased, remaining).delete()));
            pending.addAll(ErasureCheck.pendingInStream(request.data()));
            if (hbaseRows.get() > 0) {
                pending.add(ErasureCheck.awaitingMajorCompaction("its tables"));
            }
        }
        return new ErasureReport(
                users.size(),
                users.stream()
                        .filter(user -> !lines.usersFound().contains(user))
                        .toList(),
                ledger.liveEvents(),
                ledger.liveUsers(),
                lines.lines(),
                lines.byFile().size(),
                rejectedRecords(request.data(), erased, dryRun ? null : run.workspace()),
                redisKeys,
                redis,
                hbaseRows.get(),
                0,
                false,
                pending);
    }

    private RefreshAfterRemoval.@Nullable Result remove(
            BatchJobContext run,
            HistoryRemoval removal,
            GenerationTablesRemover.LedgerRemoval ledger,
            RemovalFilter.Erasure filter,
            RemovedLines lines,
            Clock clock,
            Consumer<RemainingData> refreshHBase)
            throws IOException {
        GenerationTables unmerged = removal.remover().removeFromEntities(ledger);
        boolean changes = !users.isEmpty() || lines.lines() > 0;
        HistoryRemoval.Committed committed = removal.commit(
                removal.remover().purge(unmerged),
                lines,
                Set.of(),
                changes ? filter.exclusions() : removal.history().exclusions());
        if (changes) {
            new RemovalStore(request.data()).recordErasure(run.workspace(), filter.exclusions());
        }
        // From here on, what the users do counts as new.
        RemovalFilter recorded = new RemovalFilter.Erasure(filter.exclusions(), Set.of());
        return removal.finish(committed, unmerged, recorded, lines, /* changes= */ null, clock, refreshHBase)
                .redis();
    }

    private long redisKeys(BatchJobContext run, GenerationTables tables, ErasedUsers erased) {
        RedisAuditRequest redis = request.redis();
        try (RemainingData remaining = new RemainingData(run, tables)) {
            return redis == null
                    ? 0
                    : new ErasedUserKeys(redis.redis(), erased)
                            .count(user -> users.contains(user) || !remaining.namesUser(user));
        }
    }

    private ErasedUsers listWithUsers(ErasedUsers erased, Instant now) {
        if (users.isEmpty()) {
            return erased;
        }
        byte[] key = new byte[KEY_BYTES];
        new SecureRandom().nextBytes(key);
        return (erased.count() == 0 ? ErasedUsers.keyedWith(key) : erased).withUsers(users, now);
    }
}
