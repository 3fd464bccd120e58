package dev.openrec.backfill.audit;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.snapshot.Difference;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.StoredSnapshot;
import dev.openrec.rebuild.Activity;
import dev.openrec.stores.redis.RedisReader;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds each snapshot against its entity's events, as they stood at its own {@code asOfTime}. If history has a later
 * event that counts by now, the snapshot lacks it, and is held against that event's time instead.
 *
 * @param olderThanSeconds for a backfill, the age past which a right snapshot is written again too; otherwise null
 * @param notesIds whether the findings are to list each entity's id
 */
record SnapshotCheck(@Nullable Long olderThanSeconds, boolean notesIds) implements Audit.Check<Activity> {
    @Override
    public int weightOf(Activity activity) {
        return activity.eventsHeld();
    }

    @Override
    public void check(List<Activity> batch, Desk desk) {
        List<RedisReader.Value> stored = desk.reader.values(
                batch.stream().map(activity -> Keys.snapshot(activity.entity())).toList());
        for (int i = 0; i < batch.size(); i++) {
            if (notesIds) {
                desk.findings.idsSeen.add(batch.get(i).entity().id());
            }
            check(batch.get(i), stored.get(i), desk);
        }
    }

    private void check(Activity activity, RedisReader.Value value, Desk desk) {
        Catalog catalog = desk.audit.catalog();
        Fence fence = desk.audit.fence();
        StoredSnapshot stored = StoredSnapshot.parse(value.bytes())
                .filter(snapshot -> snapshot.asOfTime() <= fence.foreignUpTo())
                .orElse(null);
        Activity.View now = new Activity.View(desk.now(), desk.audit.tiling());
        Supplier<Snapshot> present = () -> activity.snapshot(catalog, now);
        if (stored == null) {
            mend(activity, value.exists() ? Staleness.DAMAGED : Staleness.MISSING, List.of(), present, desk);
            return;
        }
        Optional<Staleness> plainly = olderThanSeconds == null
                ? Optional.empty()
                : Staleness.of(stored, fence.clock(), olderThanSeconds, catalog);
        if (plainly.isPresent()) {
            mend(activity, plainly.get(), List.of(), present, desk);
            return;
        }
        Activity.View own = new Activity.View(
                new AsOf.Fixed(Math.max(stored.asOfTime(), activity.lastTime(desk.now()))), stored.tiling());
        List<Supplier<Snapshot>> right =
                activity.snapshots(catalog, desk.audit.repairs() ? List.of(own, now) : List.of(own));
        List<Difference> differences = stored.differencesFrom(right.get(0).get());
        if (differences.isEmpty()) {
            desk.findings.count(KeyKind.SNAPSHOTS, Verdict.MATCHING);
        } else {
            mend(activity, Staleness.BEHIND_HISTORY, differences, right.get(right.size() - 1), desk);
        }
    }

    private static void mend(
            Activity activity, Staleness why, List<Difference> differences, Supplier<Snapshot> present, Desk desk) {
        String key = Keys.snapshot(activity.entity());
        Findings.Example example = new Findings.Example(
                KeyKind.SNAPSHOTS,
                why == Staleness.MISSING ? Verdict.MISSING : Verdict.DIFFERENT,
                key,
                why == Staleness.DAMAGED
                        ? "it is not a snapshot's JSON, or its asOfTime is far ahead"
                        : Details.of(differences));
        desk.repairer().snapshot(activity.entity(), () -> present.get().json(), desk.fault(example, () -> {
            desk.findings.stale.merge(why, 1L, Long::sum);
            differences.forEach(difference -> desk.findings.add(key, difference));
        }));
    }
}
