package dev.openrec.rebuild.resolve;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace.WhenBusy;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.rebuild.spark.SparkSettings;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.redis.RedisOwnerRecord;

/**
 * The options that every batch job has: where its input is, how the input is read, and where Spark runs.
 *
 * @param full whether to read all of history, instead of starting from the current generation
 * @param dryRun whether to leave history's inventory unchanged
 */
public record BatchJobConfig(
        DataFolder data,
        FileLocation history,
        boolean full,
        WhenBusy whenBusy,
        HistoryLossPolicy losses,
        boolean dryRun,
        SparkSettings spark) {

    /** Returns the options for a later step of the job, which starts from the current generation and accepts no loss. */
    public BatchJobConfig forLaterStep() {
        return new BatchJobConfig(
                data, history, /* full= */ false, WhenBusy.WAIT, HistoryLossPolicy.FAIL, dryRun, spark);
    }

    /** Returns a pass that writes to this Redis on behalf of the data folder and history. */
    public RedisBatchPass redisPass(RedisAddress redis, RedisTakeoverOptions takeover, ProgressListener progress) {
        return RedisBatchPass.writing(new RedisOwnerRecord(redis, data, history), takeover, progress);
    }
}
