package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.resolve.HistoryResolution;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.resolve.LatestItemDataset;
import dev.openrec.rebuild.resolve.LiveEventDataset;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.serving.batch.BatchJobInput;
import dev.openrec.serving.batch.RedisBatchPass;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** A batch job's turn in a data folder, with history listed and resolved on Spark. Batch jobs take turns. */
public final class BatchJobContext {
    private final JobWorkspace workspace;
    private final Catalog catalog;
    private final Instant now;
    private final BatchJobInput input;
    private final SparkCluster cluster;
    private final HistoryResolution resolution;

    /** What a job does with its turn. */
    public interface Job<T> {
        T run(BatchJobContext run) throws IOException;
    }

    private BatchJobContext(
            JobWorkspace workspace,
            Catalog catalog,
            Instant now,
            BatchJobInput input,
            SparkCluster cluster,
            HistoryResolution resolution) {
        this.workspace = workspace;
        this.catalog = catalog;
        this.now = now;
        this.input = input;
        this.cluster = cluster;
        this.resolution = resolution;
    }

    /** {@code job} names the run, and shows where its tasks' code is. */
    public static <T> T run(Class<?> job, BatchJobConfig config, Clock clock, ProgressListener progress, Job<T> work) {
        return run(job, HistoryResolution.Purpose.READ_ONLY, config, clock, progress, work);
    }

    static <T> T run(
            Class<?> job,
            HistoryResolution.Purpose purpose,
            BatchJobConfig config,
            Clock clock,
            ProgressListener progress,
            Job<T> work) {
        Consumer<String> whenBusy = JobWorkspace.whenBatchJobRuns(config.data(), config.waitForLock(), progress);
        try (JobWorkspace workspace =
                JobWorkspace.open(config.data(), JobWorkspace.JobKind.BATCH, whenBusy, progress)) {
            Catalog catalog = new FeatureCatalogStore(config.data()).inUse();
            // In this order: the files then hold all that the mark vouches for, and the clock is not behind it.
            Optional<Instant> mark = config.data().durableWatermark();
            Instant now = clock.instant();
            HistoryScanPlan scanPlan = HistoryScanPlan.of(config, workspace, progress);
            long epoch = new HistoryInventory(config.data(), config.history()).epoch();
            BatchJobInput input = BatchJobInput.of(scanPlan.history(), epoch, mark, now, config.losses());
            try (SparkCluster cluster = SparkCluster.start(
                    job,
                    config.spark(),
                    workspace,
                    List.of(config.history()),
                    scanPlan.history().bytes(),
                    progress)) {
                HistoryResolution resolution = HistoryResolution.run(
                        cluster, scanPlan, purpose, workspace.staging().resolve("mutations"), progress);
                return work.run(new BatchJobContext(workspace, catalog, now, input, cluster, resolution));
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + config.data().root(), e);
        }
    }

    /** It cannot change during the turn. */
    public Catalog catalog() {
        return catalog;
    }

    public Instant now() {
        return now;
    }

    public HistoryScanPlan reading() {
        return resolution.reading();
    }

    /** A folder that every task can write to, and that goes with the turn. */
    public FileLocation staging() {
        return workspace.staging();
    }

    public RecomputedServingData recomputed() {
        return new RecomputedServingData(
                resolution.ledger(), reading().history().types(), false);
    }

    /** Resolves another listing of history in the same Spark session, and recomputes from it. */
    public RecomputedServingData recompute(HistoryScanPlan scanPlan, ProgressListener progress) {
        FileLocation folder = staging().resolve("mutations-" + UUID.randomUUID());
        HistoryResolution other =
                HistoryResolution.run(cluster, scanPlan, HistoryResolution.Purpose.READ_ONLY, folder, progress);
        return new RecomputedServingData(other.ledger(), scanPlan.history().types(), false);
    }

    public LiveEventDataset liveEvents() {
        return new LiveEventDataset(resolution.ledger());
    }

    public LatestItemDataset items() {
        return new LatestItemDataset(resolution.ledger());
    }

    /** Goes over Redis behind this run's fence. */
    public <T> T runRedisPass(RedisBatchPass redis, Function<RevisionFence, T> pass) throws IOException {
        workspace.checkLeaseHeld();
        return redis.run(input, pass);
    }

    public JobWorkspace workspace() {
        return workspace;
    }

    RevisionFence fence() {
        return input.fence();
    }

    public SparkCluster cluster() {
        return cluster;
    }

    HistoryResolution resolution() {
        return resolution;
    }
}
