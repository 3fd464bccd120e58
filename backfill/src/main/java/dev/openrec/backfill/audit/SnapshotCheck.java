package dev.openrec.backfill.audit;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.snapshot.Difference;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.StoredSnapshot;
import dev.openrec.rebuild.Activity;
import dev.openrec.stores.redis.Outcome;
import dev.openrec.stores.redis.RedisReader;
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
        StoredSnapshot stored = parse(value, fence).orElse(null);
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
        if (stored.hasExpiredBy(fence.clock())) {
            renew(activity.entity(), stored, present, desk);
            return;
        }
        Activity.View own = ownView(stored, activity, desk.now());
        List<Supplier<Snapshot>> right =
                activity.snapshots(catalog, desk.audit.repairs() ? List.of(own, now) : List.of(own));
        List<Difference> differences = stored.differencesFrom(right.get(0).get());
        if (differences.isEmpty()) {
            desk.findings.count(KeyKind.SNAPSHOTS, Verdict.MATCHING);
        } else {
            mend(activity, Staleness.BEHIND_HISTORY, differences, right.get(right.size() - 1), desk);
        }
    }

    /** Empty if the value is missing or damaged. */
    static Optional<StoredSnapshot> parse(RedisReader.Value value, Fence fence) {
        return StoredSnapshot.parse(value.bytes()).filter(snapshot -> snapshot.asOfTime() <= fence.foreignUpTo());
    }

    /** The view under which an activity must give the stored snapshot. */
    static Activity.View ownView(StoredSnapshot stored, Activity activity, AsOf now) {
        return new Activity.View(new AsOf.Fixed(Math.max(stored.asOfTime(), activity.lastTime(now))), stored.tiling());
    }

    static Findings.Example example(String key, Staleness why, List<Difference> differences) {
        return new Findings.Example(
                KeyKind.SNAPSHOTS,
                why == Staleness.MISSING ? Verdict.MISSING : Verdict.DIFFERENT,
                key,
                why == Staleness.DAMAGED
                        ? "it is not a snapshot's JSON, or its asOfTime is far ahead"
                        : Details.of(differences));
    }

    static Findings.Example expired(String key, StoredSnapshot stored) {
        return new Findings.Example(
                KeyKind.SNAPSHOTS,
                Verdict.DIFFERENT,
                key,
                "its tiles expired at "
                        + Instant.ofEpochSecond(Math.max(0, stored.exactUntil().orElseThrow())));
    }

    private static void renew(Entity entity, StoredSnapshot stored, Supplier<Snapshot> present, Desk desk) {
        Findings.Example example = expired(Keys.snapshot(entity), stored);
        desk.repairer().snapshot(entity, () -> present.get().json(), outcome -> {
            if (outcome == Outcome.SUPERSEDED) {
                desk.findings.add(example);
                desk.findings.leftToStream++;
            } else {
                desk.fault(example, () -> {}).accept(outcome);
            }
        });
    }

    private static void mend(
            Activity activity, Staleness why, List<Difference> differences, Supplier<Snapshot> present, Desk desk) {
        String key = Keys.snapshot(activity.entity());
        Findings.Example example = example(key, why, differences);
        desk.repairer().snapshot(activity.entity(), () -> present.get().json(), desk.fault(example, () -> {
            desk.findings.stale.merge(why, 1L, Long::sum);
            differences.forEach(difference -> desk.findings.add(key, difference));
        }));
    }
}
