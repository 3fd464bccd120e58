package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.resolve.HistoryResolution;
import dev.openrec.rebuild.resolve.HistoryResolution.Purpose;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.serving.batch.BatchHistoryAndFence;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.redis.HistoryRollbackGuard.HistorySize;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * The context in which a batch job runs: the job holds the data folder's batch lock, Spark has started, and history has
 * been listed and resolved. Only one batch job runs in a data folder at a time.
 *
 * @param catalog cannot change while the job holds the lock
 */
public record BatchJobContext(
        JobWorkspace workspace,
        Catalog catalog,
        Instant now,
        BatchHistoryAndFence input,
        BatchSparkSession cluster,
        HistoryResolution resolution,
        ProgressListener progress) {

    public interface Job<T> {
        T run(BatchJobContext context) throws IOException;
    }

    /** Sets up the context, runs the job in it, and then stops Spark and releases the lock. */
    public static <T> T run(String name, BatchJobConfig config, Clock clock, ProgressListener progress, Job<T> job) {
        return run(name, Purpose.READ_ONLY, config, clock, progress, job);
    }

    static <T> T run(
            String name, Purpose purpose, BatchJobConfig config, Clock clock, ProgressListener progress, Job<T> job) {

        try (JobWorkspace workspace = JobWorkspace.openForBatchJob(config.data(), config.whenBusy(), progress)) {
            Catalog catalog = new FeatureCatalogStore(config.data()).inUse();
            // Read the durable watermark first. The clock is then not behind the watermark, and the listing of history
            // includes every record up to the watermark.
            Optional<Instant> watermark = config.data().durableWatermark();
            Instant now = clock.instant();
            HistoryScanPlan plan = HistoryScanPlan.of(config, workspace, progress);
            long epoch = new HistoryInventory(config.data(), config.history()).epoch();
            HistorySize size = HistorySize.of(plan.history(), epoch, watermark);
            BatchHistoryAndFence input = new BatchHistoryAndFence(
                    plan.history().files(), size, RedisRevisionFence.at(now, watermark), config.losses());
            long bytes = plan.history().bytes();
            try (BatchSparkSession cluster = BatchSparkSession.start(
                    name, config.spark(), workspace, List.of(config.history()), bytes, progress)) {
                FileLocation folder = workspace.staging().resolve("mutations");
                HistoryResolution resolution = HistoryResolution.run(cluster, plan, purpose, folder, progress);
                return job.run(new BatchJobContext(workspace, catalog, now, input, cluster, resolution, progress));
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + config.data().root(), e);
        }
    }

    public HistoryScanPlan scanPlan() {
        return resolution.scanPlan();
    }

    /** Returns a folder that every task can write to, and that is deleted when the job ends. */
    public FileLocation staging() {
        return workspace.staging();
    }

    public RecomputedServingData recomputed() {
        return new RecomputedServingData(
                resolution.ledger(), scanPlan().history().types());
    }

    /** Resolves another listing of history in the same Spark session, and recomputes from that listing. */
    public RecomputedServingData recompute(HistoryScanPlan plan) {
        FileLocation folder = staging().resolve("mutations-" + UUID.randomUUID());
        HistoryResolution other = HistoryResolution.run(cluster, plan, Purpose.READ_ONLY, folder, progress);
        return new RecomputedServingData(other.ledger(), plan.history().types());
    }

    public LedgerDataset ledger() {
        return resolution.ledger();
    }

    /** Runs a pass over Redis, whose writes are fenced by the revision of this job's input. */
    public <T> T runRedisPass(RedisBatchPass redis, Function<RedisRevisionFence, T> pass) throws IOException {
        workspace.checkLeaseHeld();
        return redis.run(input, pass);
    }
}
