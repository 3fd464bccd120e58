package dev.openrec.retention.removal;

import dev.openrec.backfill.audit.OrphanSnapshots;
import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.history.removal.RemovalFilter;
import dev.openrec.history.removal.RemovedLines;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.redis.ErasedUserKeys;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Searches the data folder and the stores for anything that is left of erased users. It changes nothing.
 *
 * @param request must be a dry run
 * @param users users who must be on the list of erased users; may be empty
 */
public record ErasureCheck(RemovalRequest request, Set<String> users) {
    private static final String RUN_AGAIN = " Run 'openrec erase " + OptionNameInMessage.YES + "'.";
    private static final String ERASE_AGAIN =
            " Run 'openrec erase " + OptionNameInMessage.USERS + " FILE " + OptionNameInMessage.YES + "'.";

    /** {@code pending} says what is left and what will remove it, and is empty if nothing is left. */
    public record Report(long erasedUsers, List<String> pending) {}

    public Report run(Clock clock, ProgressListener progress) {
        return request.run("erase", clock, progress, this::check);
    }

    static List<String> pendingInStream(DataFolder data) throws IOException {
        if (!StreamRestartWaiter.hasOlderState(
                data, new RemovalStore(data).current().erasureVersion())) {
            return List.of();
        }
        return List.of("The stream's state is from before the erasure. "
                + (StreamRestartWaiter.isRunning(data)
                        ? "The stream is running, and replaces it by itself; see 'openrec status'."
                        : "Start the stream, which makes its state again."));
    }

    static String awaitingMajorCompaction(String tables) {
        return "HBase keeps deleted rows in its files until it has flushed " + tables
                + " and run its next major compaction.";
    }

    private Report check(BatchJobContext run) throws IOException {
        Exclusions exclusions = run.scanPlan().history().exclusions();
        ErasedUsers erased = exclusions.erased();
        List<String> pending = new ArrayList<>();
        long notErased = users.stream()
                .filter(user -> erased.erasedAtMillis(user) == ErasedUsers.NOT_ERASED)
                .count();
        addIfAny(pending, notErased, "Users of the file who have not been erased", ERASE_AGAIN);
        if (erased.count() == 0) {
            return new Report(0, pending);
        }
        DataFolder data = request.data();
        if (new RemovalStore(data).current().erasureUnfinished()) {
            pending.add(
                    "The last erasure has not finished, so generations, daily partitions and recall builds may hold its users."
                            + RUN_AGAIN);
        } else if (new RebuildGenerationStore(data).hasUnusedFiles()) {
            pending.add("Files of an earlier generation are left in " + data.generationFiles() + "." + RUN_AGAIN);
        }
        RemovalFilter filter = new RemovalFilter.Erasure(exclusions, Set.of());
        addIfAny(
                pending,
                RemovedLines.in(run.scanPlan().history(), filter, run.tasks()).lines(),
                "Lines in history",
                RUN_AGAIN);
        addIfAny(pending, ErasureJob.rejectedRecords(data, erased, null), "Rejected records", RUN_AGAIN);
        pending.addAll(pendingInStream(data));
        checkStores(run, erased, pending);
        return new Report(erased.count(), pending);
    }

    private void checkStores(BatchJobContext run, ErasedUsers erased, List<String> pending) throws IOException {
        RedisAuditRequest redis = request.redis();
        HBaseAddress hbase = request.hbase();
        GenerationTables tables = new HistoryRemoval(request, run).tables();
        try (RemainingData remaining = new RemainingData(run, tables)) {
            if (redis != null) {
                addIfAny(
                        pending,
                        new ErasedUserKeys(redis.redis(), erased).count(user -> !remaining.namesUser(user)),
                        "Keys of erased users in Redis",
                        " Erase those users again, which also removes what they have done since.");
                addIfAny(
                        pending,
                        new OrphanSnapshots(redis, run, tables, Long.MAX_VALUE).count(),
                        "Snapshots in Redis that no event names any more",
                        RUN_AGAIN);
            }
            if (hbase != null) {
                ErasedHBaseRows rows = new ErasedHBaseRows(hbase, erased, remaining);
                addIfAny(pending, rows.count(), "Rows in HBase", RUN_AGAIN);
                List<String> uncompacted = rows.tablesAwaitingMajorCompaction();
                if (!uncompacted.isEmpty()) {
                    pending.add(awaitingMajorCompaction(String.join(", ", uncompacted)));
                }
            }
        }
    }

    private static void addIfAny(List<String> pending, long count, String what, String remedy) {
        if (count > 0) {
            pending.add(what + ": " + count + "." + remedy);
        }
    }
}
