package dev.openrec.backfill.audit;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotDifference;
import dev.openrec.core.snapshot.StoredSnapshot;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds each snapshot against its entity's events, as they stood at its own {@code asOfTime}. If history has a later
 * event that counts by now, the snapshot lacks it, and is held against that event's time instead. Tiles that have expired are
 * a fault, even where the fence protects the key.
 *
 * @param olderThanSeconds for a backfill, the age past which a right snapshot is written again too; otherwise null
 * @param collectsIds whether the findings are to list each entity's id
 */
record SnapshotCheck(@Nullable Long olderThanSeconds, boolean collectsIds)
        implements AuditTaskConfig.KeyCheck<EntityEvents> {
    @Override
    public int weightOf(EntityEvents activity) {
        return activity.weightInMemory();
    }

    @Override
    public void check(List<EntityEvents> batch, AuditTaskContext context) {
        List<RedisReader.StringValue> stored = context.reader.readStrings(batch.stream()
                .map(activity -> RedisKeys.snapshot(activity.entity()))
                .toList());
        for (int i = 0; i < batch.size(); i++) {
            if (collectsIds) {
                context.findings.idsSeen.add(batch.get(i).entity().id());
            }
            check(batch.get(i), stored.get(i), context);
        }
    }

    private void check(EntityEvents activity, RedisReader.StringValue value, AuditTaskContext context) {
        Catalog catalog = context.config.catalog();
        RevisionFence fence = context.config.fence();
        StoredSnapshot stored = parse(value, fence).orElse(null);
        EntityEvents.SnapshotSpec now = new EntityEvents.SnapshotSpec(context.now(), context.config.tiling());
        Supplier<Snapshot> present = () -> activity.snapshot(catalog, now);
        if (stored == null) {
            repair(
                    activity,
                    value.exists() ? SnapshotStaleReason.DAMAGED : SnapshotStaleReason.MISSING,
                    List.of(),
                    present,
                    context);
            return;
        }
        Optional<SnapshotStaleReason> plainly = olderThanSeconds == null
                ? Optional.empty()
                : SnapshotStaleReason.of(stored, fence.clock(), olderThanSeconds, catalog);
        if (plainly.isPresent()) {
            repair(activity, plainly.get(), List.of(), present, context);
            return;
        }
        if (stored.hasExpiredBy(fence.clock())) {
            renew(activity.entity(), stored, present, context);
            return;
        }
        EntityEvents.SnapshotSpec own = ownView(stored, activity, context.now());
        List<Supplier<Snapshot>> right =
                activity.snapshots(catalog, context.config.repairs() ? List.of(own, now) : List.of(own));
        List<SnapshotDifference> differences =
                stored.differencesFrom(right.get(0).get());
        if (differences.isEmpty()) {
            context.findings.count(RedisKeyKind.SNAPSHOTS, KeyVerdict.MATCHING);
        } else {
            repair(activity, SnapshotStaleReason.BEHIND_HISTORY, differences, right.get(right.size() - 1), context);
        }
    }

    /** Empty if the value is missing or damaged. */
    static Optional<StoredSnapshot> parse(RedisReader.StringValue value, RevisionFence fence) {
        return StoredSnapshot.parse(value.bytes()).filter(snapshot -> snapshot.asOfTime() <= fence.foreignUpTo());
    }

    /** The view under which an activity must give the stored snapshot. */
    static EntityEvents.SnapshotSpec ownView(StoredSnapshot stored, EntityEvents activity, AsOf now) {
        return new EntityEvents.SnapshotSpec(
                new AsOf.Fixed(Math.max(stored.asOfTime(), activity.newestEventTime(now))), stored.tiling());
    }

    static AuditFindings.Example example(String key, SnapshotStaleReason why, List<SnapshotDifference> differences) {
        return new AuditFindings.Example(
                RedisKeyKind.SNAPSHOTS,
                why == SnapshotStaleReason.MISSING ? KeyVerdict.MISSING : KeyVerdict.DIFFERENT,
                key,
                why == SnapshotStaleReason.DAMAGED
                        ? "it is not a snapshot's JSON, or its asOfTime is far ahead"
                        : MismatchDescriptions.of(differences));
    }

    static AuditFindings.Example expired(String key, StoredSnapshot stored) {
        return new AuditFindings.Example(
                RedisKeyKind.SNAPSHOTS,
                KeyVerdict.DIFFERENT,
                key,
                "its tiles expired at "
                        + Instant.ofEpochSecond(Math.max(0, stored.exactUntil().orElseThrow())));
    }

    private static void renew(
            Entity entity, StoredSnapshot stored, Supplier<Snapshot> present, AuditTaskContext context) {
        AuditFindings.Example example = expired(RedisKeys.snapshot(entity), stored);
        context.repairSnapshot(entity, present, outcome -> {
            if (outcome == WriteOutcome.SUPERSEDED) {
                context.findings.add(example);
                context.findings.leftToStream++;
            } else {
                context.onRepairOutcome(example, () -> {}).accept(outcome);
            }
        });
    }

    private static void repair(
            EntityEvents activity,
            SnapshotStaleReason why,
            List<SnapshotDifference> differences,
            Supplier<Snapshot> present,
            AuditTaskContext context) {
        String key = RedisKeys.snapshot(activity.entity());
        AuditFindings.Example example = example(key, why, differences);
        context.repairSnapshot(activity.entity(), present, context.onRepairOutcome(example, () -> {
            context.findings.stale.merge(why, 1L, Long::sum);
            differences.forEach(difference -> context.findings.add(key, difference));
        }));
    }
}
