package dev.openrec.backfill.audit;

import dev.openrec.core.Progress;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Recomputed;
import dev.openrec.rebuild.Source;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.History;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisPass;
import dev.openrec.stores.redis.RedisReader;
import dev.openrec.stores.redis.Takeover;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What to hold against what.
 *
 * @param writesPerSecond over all tasks; infinite for no limit
 * @param dryRun whether only to say what would be written
 */
public record AuditRequest(
        Source source,
        RedisAddress redis,
        Takeover takeover,
        NewItems newItems,
        Tiling tiling,
        double writesPerSecond,
        boolean dryRun) {
    /** Fails at once if history or Redis cannot be used. */
    RedisPass checkedPass(boolean writes, Progress progress) {
        History.list(source.history());

        Origin origin = new Origin(redis, source.data(), source.history());
        new RedisPass(redis, origin, takeover, writes, progress).check();
        return new RedisPass(redis, origin, takeover, writes && !dryRun, progress);
    }

    /** Whether a stream has died after writing what history does not have yet. Nothing but its next start mends that. */
    boolean isAheadOfDeadStream(Findings findings, Instant now) throws IOException {
        if (findings.of(Verdict.NEWER) == 0) {
            return false;
        }
        DataFolder data = source.data();
        Optional<Instant> mark = data.streamMark();
        if (mark.isEmpty() || Workspace.liveStreamIn(data, now).isPresent()) {
            return false;
        }
        try (RedisReader reader = new RedisReader(redis)) {
            return reader.streamRevision() > mark.get().toEpochMilli();
        }
    }

    Recomputed keysOf(BatchRun run) {
        return Double.isInfinite(writesPerSecond)
                ? run.recomputed()
                : run.recomputed().inLanes();
    }

    Audit audit(
            Catalog catalog,
            Recomputed keys,
            Fence fence,
            boolean repair,
            boolean prune,
            @Nullable Location extraFolder,
            boolean rechecks) {
        return new Audit(
                redis,
                fence,
                catalog,
                newItems,
                tiling,
                repair && !dryRun,
                prune && !dryRun,
                writesPerSecond / keys.lanes(),
                extraFolder,
                rechecks);
    }
}
