package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.feature.EntityRef;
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
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The snapshots in Redis that openrec has written, and whose entities have no event in the tables.
 *
 * @param lastEventBefore only the snapshots whose last event is before this epoch second are included
 */
public record OrphanSnapshots(
        RedisAuditRequest request, BatchJobContext run, GenerationTables tables, long lastEventBefore) {
    /** Scans Redis, and changes nothing. */
    public long count() {
        return scan(run.input().fence(), Action.REPORT_EXTRA_MEMBERS);
    }

    /** Scans Redis, and returns how many snapshots it has deleted. */
    long deleteAll(RedisRevisionFence fence) {
        return scan(fence, Action.PRUNE);
    }

    /** Returns how many snapshots it has deleted. */
    long deleteAmong(Set<EntityRef> entities, RedisRevisionFence fence) {
        RecomputedServingData keys = request.expectedKeys(run, tables);
        PartitionTask<String, AuditFindings> prune =
                request.taskConfig(run, keys, fence, Set.of(Action.PRUNE), null).task(new Prune(lastEventBefore));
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

    private long scan(RedisRevisionFence fence, Action action) {
        RecomputedServingData keys = request.expectedKeys(run, tables);
        AuditTaskConfig config = request.taskConfig(run, keys, fence, Set.of(action), null);
        AuditFindings all = new AuditFindings();
        try (OrphanRedisKeyFinder orphans =
                new OrphanRedisKeyFinder(keys, request.redis(), OwnerSelection.all(), Set.of(RedisKeyKind.SNAPSHOTS))) {
            all.addAll(orphans.eachOrphanKey(config.task(new Prune(lastEventBefore))));
        }
        return all.of(AuditFindings.Counter.PRUNABLE_KEYS);
    }

    private record Prune(long lastEventBefore) implements AuditTaskConfig.KeyCheck<String> {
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
