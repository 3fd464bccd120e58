package dev.openrec.stream.state;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.stream.records.Serving;
import dev.openrec.stream.records.Target;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Works out snapshots and set members' scores from a settled state, on all cores. */
record EventWrites(Staged store, Expiring expiring, Catalog catalog, Tiling.Budget tiling) {
    /** Of those in memory at once. */
    private static final int MOST_BUCKETS = 300_000;

    private static final int MOST_MEMBERS = 2000;

    /** {@code expiring} is the target if it is a snapshot that must be made again. */
    private record Made(List<Write> writes, Target.@Nullable OfEntity expiring) {}

    /** {@code again} is whether they are likely to be published again soon. */
    void publish(List<Target> targets, AsOf now, boolean again, Consumer<Write> toRedis) {
        int snapshotsAtOnce = tiling.maxBuckets() == 0
                ? 1
                : Math.max(1, MOST_BUCKETS / Math.max(tiling.maxBuckets(), Tiling.DEFAULT_MAX_BUCKETS));
        for (int from = 0, to; from < targets.size(); from = to) {
            to = Math.min(
                    targets.size(),
                    from + (targets.get(from) instanceof Target.OfEntity ? snapshotsAtOnce : MOST_MEMBERS));
            for (Made made : Parallel.map(targets.subList(from, to), target -> make(target, now, again))) {
                made.writes().forEach(toRedis);
                if (made.expiring() != null) {
                    expiring.add(made.expiring());
                }
            }
        }
    }

    private Made make(Target target, AsOf now, boolean again) {
        Draft unchanged =
                again && target instanceof Target.OfEntity ? Draft.forSnapshot(store) : Draft.forChanging(store);
        Serving serving = Serving.of(target, unchanged, catalog, now, tiling);
        return new Made(serving.writes(), serving.expires() ? (Target.OfEntity) target : null);
    }
}
