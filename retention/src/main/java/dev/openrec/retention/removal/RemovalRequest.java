package dev.openrec.retention.removal;

import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.restore.HBaseRestorer;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.stream.folder.StreamStatusFiles;
import java.io.IOException;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The data folder and the stores that an erasure or an expiry works on.
 *
 * @param source its history must be the data folder's own. In a dry run, the job changes nothing.
 * @param redis null if no Redis is named
 * @param hbase null if HBase is not enabled
 */
public record RemovalRequest(
        BatchJobConfig source,
        TilingPolicy.Budget tiling,
        @Nullable RedisAuditRequest redis,
        @Nullable HBaseAddress hbase) {
    DataFolder data() {
        return source.data();
    }

    RemovalRequest readingAllOfHistory() {
        return new RemovalRequest(
                new BatchJobConfig(
                        data(),
                        source.history(),
                        /* full= */ true,
                        source.whenBusy(),
                        source.losses(),
                        source.dryRun(),
                        source.spark()),
                tiling,
                redis,
                hbase);
    }

    /** Fails before anything has changed if the job could not finish. */
    void check(ProgressListener progress) {
        HistoryInventory.of(data()).check().listing();
        if (redis != null) {
            source.redisPass(redis.redis(), redis.takeover(), progress).check();
        } else if (new StreamStatusFiles(data()).checkpoint().isPresent()) {
            throw new UsageException("A stream has fed Redis from " + data().root() + ". Name that Redis with "
                    + OptionNameInMessage.REDIS + ", redis.url or redis.host.");
        }
        if (hbase != null) {
            new HBaseRestorer(hbase).checkReachable();
        }
    }

    /** Runs the job as a batch job. Unless it is a dry run, no import can add to history meanwhile. */
    <T> T run(String name, Clock clock, ProgressListener progress, BatchJobContext.Job<T> job) {
        check(progress);
        try (JobWorkspace importLease =
                source.dryRun() ? null : JobWorkspace.openWhenFree(data(), JobWorkspace.JobKind.IMPORT, progress)) {
            return BatchJobContext.run(name, source, clock, progress, run -> {
                if (redis != null) {
                    // A removal makes history smaller on purpose, after which a restored backup can no longer be
                    // noticed.
                    source.redisPass(redis.redis(), redis.takeover(), progress).checkNotRolledBack(run.input());
                }
                return job.run(run);
            });
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + data().root(), e);
        }
    }
}
