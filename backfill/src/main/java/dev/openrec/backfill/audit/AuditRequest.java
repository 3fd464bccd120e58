package dev.openrec.backfill.audit;

import dev.openrec.core.Progress;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.NewItems;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Recomputed;
import dev.openrec.rebuild.Source;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.history.History;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisPass;
import org.jspecify.annotations.Nullable;

/**
 * What to hold against what.
 *
 * @param adopt whether to write to a Redis that another folder feeds
 * @param writesPerSecond over all tasks; infinite for no limit
 * @param dryRun whether only to say what would be written
 */
public record AuditRequest(
        Source source,
        Catalog catalog,
        RedisAddress redis,
        boolean adopt,
        NewItems newItems,
        double writesPerSecond,
        boolean dryRun) {
    /** Fails at once if history or Redis cannot be used. */
    RedisPass checkedPass(boolean writes, Progress progress) {
        History.list(source.history());
        RedisPass.Access access = adopt ? RedisPass.Access.ADOPT : RedisPass.Access.WRITE;
        Origin origin = new Origin(redis, source.data(), source.history());
        new RedisPass(redis, origin, writes ? access : RedisPass.Access.READ, progress).check();
        return new RedisPass(redis, origin, writes && !dryRun ? access : RedisPass.Access.READ, progress);
    }

    Recomputed keysOf(BatchRun run) {
        return Double.isInfinite(writesPerSecond)
                ? run.recomputed()
                : run.recomputed().inLanes();
    }

    Audit audit(BatchRun run, Fence fence, boolean repair, boolean prune, @Nullable Location extraFolder) {
        return new Audit(
                redis,
                fence,
                catalog,
                newItems,
                repair && !dryRun,
                prune && !dryRun,
                writesPerSecond / run.recomputed().lanes(),
                extraFolder);
    }
}
