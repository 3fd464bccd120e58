package dev.openrec.runner.state;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyWrites;
import dev.openrec.stream.state.ParallelTasks;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Works out snapshots and set members' scores from a settled state, on all cores. */
record ParallelWriteBuilder(
        BufferedStateStore store, ExpiringSnapshots expiring, Catalog catalog, TilingPolicy.Budget tiling) {
    /** Of those in memory at once. */
    private static final int MOST_BUCKETS = 300_000;

    private static final int MOST_MEMBERS = 2000;

    /** {@code expiring} is the target if it is a snapshot that must be made again. */
    private record Made(List<RedisWrite> writes, DirtyKey.@Nullable OfEntity expiring) {}

    /** {@code again} is whether they are likely to be published again soon. */
    void publish(List<DirtyKey> targets, AsOf now, boolean again, Consumer<RedisWrite> toRedis) {
        int snapshotsAtOnce = tiling.maxBuckets() == 0
                ? 1
                : Math.max(1, MOST_BUCKETS / Math.max(tiling.maxBuckets(), TilingPolicy.DEFAULT_MAX_BUCKETS));
        for (int from = 0, to; from < targets.size(); from = to) {
            to = Math.min(
                    targets.size(),
                    from + (targets.get(from) instanceof DirtyKey.OfEntity ? snapshotsAtOnce : MOST_MEMBERS));
            for (Made made : ParallelTasks.map(targets.subList(from, to), dirtyKey -> make(dirtyKey, now, again))) {
                made.writes().forEach(toRedis);
                if (made.expiring() != null) {
                    expiring.add(made.expiring());
                }
            }
        }
    }

    private Made make(DirtyKey dirtyKey, AsOf now, boolean again) {
        StateWriteBatch unchanged = again && dirtyKey instanceof DirtyKey.OfEntity
                ? StateWriteBatch.cachingReads(store)
                : StateWriteBatch.uncached(store);
        DirtyKeyWrites keyWrites = DirtyKeyWrites.of(dirtyKey, unchanged, catalog, now, tiling);
        return new Made(keyWrites.writes(), keyWrites.expires() ? (DirtyKey.OfEntity) dirtyKey : null);
    }
}
