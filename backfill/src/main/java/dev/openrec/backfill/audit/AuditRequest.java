package dev.openrec.backfill.audit;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.redis.RedisOwnership;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.connection.RedisAddress;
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
        BatchJobConfig source,
        RedisAddress redis,
        RedisTakeoverOptions takeover,
        NewItemsRule newItems,
        TilingPolicy tiling,
        double writesPerSecond,
        boolean dryRun) {
    /** Fails at once if history or Redis cannot be used. */
    RedisBatchPass checkedPass(boolean writes, ProgressListener progress) {
        HistoryListing.list(source.history());

        RedisOwnership ownership = new RedisOwnership(redis, source.data(), source.history());
        new RedisBatchPass(redis, ownership, takeover, writes, progress).check();
        return new RedisBatchPass(redis, ownership, takeover, writes && !dryRun, progress);
    }

    /** Whether a stream has died after writing what history does not have yet. Nothing but its next start mends that. */
    boolean isAheadOfDeadStream(AuditFindings findings, Instant now) throws IOException {
        if (findings.of(KeyVerdict.NEWER) == 0) {
            return false;
        }
        DataFolder data = source.data();
        Optional<Instant> mark = data.durableWatermark();
        if (mark.isEmpty() || JobWorkspace.liveStreamLeaseIn(data, now).isPresent()) {
            return false;
        }
        try (RedisReader reader = new RedisReader(redis)) {
            return reader.streamRevision() > mark.get().toEpochMilli();
        }
    }

    RecomputedServingData expectedKeys(BatchJobContext run) {
        return Double.isInfinite(writesPerSecond)
                ? run.recomputed()
                : run.recomputed().oneTaskPerCore();
    }

    AuditTaskConfig taskConfig(
            Catalog catalog,
            RecomputedServingData keys,
            RevisionFence fence,
            boolean repair,
            boolean prune,
            @Nullable FileLocation extraFolder,
            boolean rechecks) {
        return new AuditTaskConfig(
                redis,
                fence,
                catalog,
                newItems,
                tiling,
                repair && !dryRun,
                prune && !dryRun,
                writesPerSecond / keys.maxConcurrentTasks(),
                extraFolder,
                rechecks);
    }
}
