package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.StoredSnapshotHead;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.OrphanRedisKeyFinder;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.redis.EventSetTrimmer;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;

/**
 * Brings Redis in line with a history from which events have been removed. It compares Redis with what is left, and needs
 * no list of what has gone, so it also completes the work of a run that was killed.
 *
 * @param unnamedBefore a snapshot that no event names is deleted if openrec wrote it, and its last event is before this
 *     epoch second
 * @param unnamedUpToRevision up to this revision, such a snapshot is deleted even if it is newer than history
 */
public record RefreshAfterRemoval(RedisAuditRequest request, long unnamedBefore, long unnamedUpToRevision) {
    /** A snapshot is not written again for its age alone. */
    private static final Duration ANY_AGE = ChronoUnit.MILLENNIA.getDuration();

    /** Counts what has changed in Redis. */
    public record Result(long snapshotsWritten, long snapshotsDeleted, long membersRemoved) {}

    /** {@code before} are the tables as they were before the removal. */
    public Result run(BatchJobContext run, GenerationTables tables, GenerationTables before) throws IOException {
        long cutOff = run.scanPlan().history().exclusions().cutOff();
        SnapshotRefreshJob refresh =
                new SnapshotRefreshJob(request, ANY_AGE, new SnapshotRefreshJob.Scope(Set.of(), null));
        return run.runRedisPass(pass(run.progress()), fence -> {
            long trimmed = cutOff == 0 ? 0 : EventSetTrimmer.trimAllBefore(cutOff, request.redis());
            long deleted = unnamedSnapshots(run, tables, fence.raisedTo(unnamedUpToRevision), Action.PRUNE);
            AuditFindings refreshed = refresh.refresh(run, tables, before, fence);
            return new Result(
                    refreshed.repairable(RedisKeyKind.SNAPSHOTS),
                    deleted + refreshed.of(AuditFindings.Counter.EXPIRED_SNAPSHOTS),
                    trimmed);
        });
    }

    /** Counts the snapshots that a run would delete because none of the tables' events names them. */
    public long countUnnamedSnapshots(BatchJobContext run, GenerationTables tables) {
        return unnamedSnapshots(run, tables, run.input().fence(), Action.REPORT_EXTRA_MEMBERS);
    }

    private RedisBatchPass pass(ProgressListener progress) {
        return request.source().redisPass(request.redis(), request.takeover(), progress);
    }

    private long unnamedSnapshots(
            BatchJobContext run, GenerationTables tables, RedisRevisionFence fence, Action action) {
        RecomputedServingData keys = request.expectedKeys(run, tables);
        AuditTaskConfig config = request.taskConfig(run, keys, fence, Set.of(action), null);
        AuditFindings all = new AuditFindings();
        try (OrphanRedisKeyFinder orphans =
                new OrphanRedisKeyFinder(keys, request.redis(), OwnerSelection.all(), Set.of(RedisKeyKind.SNAPSHOTS))) {
            all.addAll(orphans.eachOrphanKey(config.task(new UnnamedSnapshotCheck(unnamedBefore))));
        }
        return all.of(AuditFindings.Counter.PRUNABLE_KEYS);
    }

    private record UnnamedSnapshotCheck(long lastEventBefore) implements AuditTaskConfig.KeyCheck<String> {
        @Override
        public int weightOf(String key) {
            return 0;
        }

        @Override
        public void check(List<String> keys, AuditTaskContext context) {
            List<RedisReader.StringValue> heads = context.reader.readSnapshotHeads(keys.stream()
                    .map(key -> RedisKeys.entityOf(key).orElseThrow())
                    .toList());
            for (int i = 0; i < keys.size(); i++) {
                byte[] head = heads.get(i).bytes();
                long lastEventTime = StoredSnapshotHead.parse(head)
                        .map(StoredSnapshotHead::lastEventTime)
                        .orElse(0L);
                if (ParsedRedisSnapshot.revisionIn(head).isPresent() && lastEventTime < lastEventBefore) {
                    context.writerFor(Action.PRUNE)
                            .prune(
                                    RedisKeyKind.SNAPSHOTS,
                                    keys.get(i),
                                    outcome -> context.findings.add(
                                            AuditFindings.Counter.PRUNABLE_KEYS,
                                            outcome == WriteOutcome.WRITTEN ? 1 : 0));
                }
            }
        }
    }
}
