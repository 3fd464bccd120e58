package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.StoredSnapshotHead;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.util.List;

/**
 * Is given the snapshots of entities that no event names, and prunes those that openrec wrote.
 *
 * @param lastEventBefore a snapshot stays unless its last event is before this epoch second
 */
record UnnamedSnapshotCheck(long lastEventBefore) implements AuditTaskConfig.KeyCheck<String> {
    @Override
    public int weightOf(String key) {
        return 0;
    }

    @Override
    public void check(List<String> keys, AuditTaskContext context) {
        List<RedisReader.StringValue> heads = context.reader.readSnapshotHeads(
                keys.stream().map(key -> RedisKeys.entityOf(key).orElseThrow()).toList());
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
                                        AuditFindings.Counter.PRUNABLE_KEYS, outcome == WriteOutcome.WRITTEN ? 1 : 0));
            }
        }
    }
}
