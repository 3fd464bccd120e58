package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.StoredSnapshotHead;
import dev.openrec.history.build.GenerationTablesRemover;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.OrphanRedisKeyFinder;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.redis.EventSetTrimmer;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisRemovalRecord;
import dev.openrec.serving.redis.WriteOutcome;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Brings Redis in line with a history from which events have been removed. If the changed keys are unknown, or Redis
 * has missed an earlier removal, every key is compared with what is left.
 *
 * @param unnamedBefore a snapshot that no event names is deleted if openrec wrote it, and its last event is before this
 *     epoch second
 * @param unnamedUpToRevision up to this revision, such a snapshot is deleted even if it is newer than history
 * @param newestExpiredEvent the time of the newest event that a stream has dropped as expired. The stream may have
 *     published that event earlier, so every key is compared if this time has changed since the last refresh. Pass null
 *     if the stream may have published events that history lacks. This refresh and the next then compare every key.
 */
public record RefreshAfterRemoval(
        RedisAuditRequest request,
        long unnamedBefore,
        long unnamedUpToRevision,
        @Nullable Long newestExpiredEvent) {

    /** A snapshot is not written again for its age alone. */
    private static final Duration ANY_AGE = ChronoUnit.MILLENNIA.getDuration();

    /** Counts what has changed in Redis. */
    public record Result(long snapshotsWritten, long snapshotsDeleted, long membersRemoved) {}

    /** The keys that a removal changes, provided that Redis has had every removal up to {@code versionBefore}. */
    public record Changes(long versionBefore, GenerationTablesRemover.NamedByEvents named) {}

    /**
     * Refreshes only the changed keys if it can, and otherwise all of them.
     *
     * @param before the tables as they were before the removal
     * @param changes null if they are not known
     */
    public Result run(BatchJobContext run, GenerationTables tables, GenerationTables before, @Nullable Changes changes)
            throws IOException {
        Exclusions exclusions = run.scanPlan().history().exclusions();
        return run.runRedisPass(pass(run.progress()), fence -> {
            GenerationTablesRemover.NamedByEvents named =
                    changes != null && isRefreshedUpTo(changes.versionBefore) ? changes.named : null;
            long trimmed = trimSets(exclusions.cutOff(), named);
            RedisRevisionFence pruning = fence.raisedTo(unnamedUpToRevision);
            long deleted = named == null
                    ? unnamedSnapshots(run, tables, pruning, Action.PRUNE)
                    : deleteUnnamedAmong(named.entities(), run, tables, pruning);
            Set<String> ids = named == null
                    ? null
                    : named.entities().stream().map(EntityRef::id).collect(Collectors.toSet());
            AuditFindings refreshed = new SnapshotRefreshJob(
                            request, ANY_AGE, new SnapshotRefreshJob.Scope(Set.of(), ids))
                    .refresh(run, tables, before, fence);
            if (newestExpiredEvent != null) {
                RedisRemovalRecord.of(exclusions.version(), newestExpiredEvent).writeTo(request.redis());
            }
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

    private boolean isRefreshedUpTo(long version) {
        return newestExpiredEvent != null
                && RedisRemovalRecord.readFrom(request.redis())
                        .equals(RedisRemovalRecord.of(version, newestExpiredEvent));
    }

    private RedisBatchPass pass(ProgressListener progress) {
        return request.source().redisPass(request.redis(), request.takeover(), progress);
    }

    private long trimSets(long cutOff, GenerationTablesRemover.@Nullable NamedByEvents named) {
        if (named != null) {
            return EventSetTrimmer.trimBefore(cutOff, named.eventSets(), request.redis());
        }
        return cutOff == 0 ? 0 : EventSetTrimmer.trimAllBefore(cutOff, request.redis());
    }

    private long deleteUnnamedAmong(
            Set<EntityRef> entities, BatchJobContext run, GenerationTables tables, RedisRevisionFence fence) {
        RecomputedServingData keys = request.expectedKeys(run, tables);
        PartitionTask<String, AuditFindings> prune = request.taskConfig(run, keys, fence, Set.of(Action.PRUNE), null)
                .task(new UnnamedSnapshotCheck(unnamedBefore));
        Map<Integer, List<EntityRef>> byBucket = entities.stream()
                .collect(Collectors.groupingBy(entity -> tables.bucketOf(entity).number()));
        AuditFindings all = new AuditFindings();
        all.addAll(keys.eachBucket(
                "Deleting snapshots",
                (bucket, scratch) ->
                        prune.run(byBucket.getOrDefault(bucket.bucket().number(), List.of()).stream()
                                .filter(entity -> !bucket.events().of(entity).hasNext())
                                .map(RedisKeys::snapshot)
                                .iterator())));
        return all.of(AuditFindings.Counter.PRUNABLE_KEYS);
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
