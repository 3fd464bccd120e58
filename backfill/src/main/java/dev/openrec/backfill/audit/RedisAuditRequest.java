package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.redis.RedisReader;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The history and the Redis that {@code verify} or {@code backfill} compares, and how repairs are written.
 *
 * @param writesPerSecond the limit for all tasks together; infinite for no limit
 * @param dryRun whether only to report what would be written
 */
public record RedisAuditRequest(
        BatchJobConfig source,
        RedisAddress redis,
        RedisTakeoverOptions takeover,
        NewItemsRule newItems,
        TilingPolicy tiling,
        Retention retention,
        double writesPerSecond,
        boolean dryRun) {
    private static final Set<Action> WRITING_ACTIONS = Set.of(Action.REPAIR, Action.PRUNE);

    /**
     * Returns the pass over Redis, after checking that history and Redis are usable. This fails before Spark starts.
     */
    RedisBatchPass checkedPass(Set<Action> actions, ProgressListener progress) {
        HistoryListing.list(source.history());
        RedisBatchPass pass = source.redisPass(redis, takeover, progress);
        if (Collections.disjoint(actions, WRITING_ACTIONS)) {
            pass = pass.readOnly();
        }
        // A dry run is refused wherever the real run would be.
        pass.check();
        return dryRun ? pass.readOnly() : pass;
    }

    /**
     * Returns whether keys are newer than history because a stream died before its checkpoint. Only restarting the
     * stream fixes that.
     */
    boolean isAheadOfDeadStream(AuditFindings findings, Instant now) throws IOException {
        if (findings.of(KeyVerdict.NEWER) == 0) {
            return false;
        }
        DataFolder data = source.data();
        Optional<Instant> watermark = data.durableWatermark();
        if (watermark.isEmpty() || JobWorkspace.liveStreamLeaseIn(data, now).isPresent()) {
            return false;
        }
        try (RedisReader reader = new RedisReader(redis)) {
            return reader.streamRevision() > watermark.get().toEpochMilli();
        }
    }

    /** Under a rate limit, the number of concurrent tasks is fixed, so that the tasks can share the limit. */
    RecomputedServingData expectedKeys(BatchJobContext run, GenerationTables tables) {
        RecomputedServingData keys = run.servingData(tables);
        return Double.isInfinite(writesPerSecond) ? keys : keys.oneTaskPerCore();
    }

    AuditTaskConfig taskConfig(
            BatchJobContext run,
            RecomputedServingData keys,
            RedisRevisionFence fence,
            Set<Action> actions,
            @Nullable FileLocation extraFolder) {
        Set<Action> allowed = EnumSet.copyOf(actions);
        if (dryRun) {
            allowed.removeAll(WRITING_ACTIONS);
        }
        double taskWritesPerSecond = writesPerSecond / keys.maxConcurrentTasks();
        return new AuditTaskConfig(
                redis,
                fence,
                run.catalog(),
                newItems,
                tiling,
                retention,
                run.startedAtMillis(),
                allowed,
                taskWritesPerSecond,
                extraFolder);
    }
}
