package dev.openrec.flink;

import dev.openrec.flink.job.CoordinatorHost.JobOutcome;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.runtime.StopSignal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.IORunnable;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.FlinkException;

/** Runs one job at a time on a cluster in this process. The cluster's files and the checkpoints are in one folder. */
final class EmbeddedJobRunner implements Closeable {
    private static final long POLL_MILLIS = 50;

    private final int parallelism;
    private final FileLocation work;
    private final LoopbackMiniCluster cluster;
    private final EmbeddedCheckpointFolder checkpoints;
    private volatile boolean checkpointRequested;
    private volatile CompletableFuture<JobOutcome> coordinatorFinished = new CompletableFuture<>();

    EmbeddedJobRunner(Path folder, int parallelism) throws IOException {
        this.parallelism = parallelism;
        work = FileLocation.of(folder.resolve("work").toFile());
        work.deleteRecursively();
        work.createFolder();
        cluster = new LoopbackMiniCluster(folder.resolve("work"), parallelism);
        checkpoints = new EmbeddedCheckpointFolder(folder.resolve("checkpoints"));
    }

    EmbeddedCheckpointFolder checkpoints() {
        return checkpoints;
    }

    /**
     * Runs a job until its coordinator has finished. The job is then cancelled, since Flink would delete the checkpoints
     * of a job that finishes.
     *
     * @param whileRunning is called many times a second
     */
    JobOutcome run(FlinkJobSpec spec, Optional<Path> restored, IORunnable whileRunning) throws Exception {
        JobID job = submit(spec, restored);
        CompletableFuture<JobResult> result = cluster.requestJobResult(job);
        JobOutcome outcome = awaitCoordinator(job, result, whileRunning);
        var unused = cluster.cancelJob(job);
        result.get();
        return outcome;
    }

    /**
     * Runs a job from an empty state until its coordinator has finished, and returns a savepoint that can be moved. The
     * savepoint holds RocksDB's own files, so a restore only has to copy them. The job ends when this runner is closed.
     *
     * @throws CancellationException if {@code cancelled} is signalled before the savepoint is begun
     */
    Path runToSavepoint(FlinkJobSpec spec, Path savepoints, StopSignal cancelled) throws Exception {
        JobID job = submit(spec, Optional.empty());
        awaitCoordinator(job, cluster.requestJobResult(job), () -> {
            if (cancelled.await(Duration.ZERO)) {
                throw new CancellationException();
            }
        });
        String savepoint = cluster.triggerSavepoint(
                        job,
                        FileLocation.of(savepoints.toFile()).text(),
                        /* cancelJob= */ false,
                        SavepointFormatType.NATIVE)
                .get();
        return savepoints.resolve(savepoint.substring(savepoint.lastIndexOf('/') + 1));
    }

    void requestCheckpoint() {
        checkpointRequested = true;
    }

    void onCoordinatorFinished(JobOutcome outcome) {
        coordinatorFinished.complete(outcome);
    }

    @Override
    public void close() throws IOException {
        cluster.closeAsync().exceptionally(ignored -> null).join();
        work.deleteRecursively();
    }

    private JobID submit(FlinkJobSpec spec, Optional<Path> restored) throws Exception {
        coordinatorFinished = new CompletableFuture<>();
        checkpointRequested = false;
        JobGraph graph = graphOf(spec, restored);
        if (!cluster.isRunning()) {
            cluster.start();
        }
        return cluster.submitJob(graph).get().getJobID();
    }

    /** Triggers the checkpoints that the coordinator asks for, and throws if the job ends first. */
    private JobOutcome awaitCoordinator(JobID job, CompletableFuture<JobResult> result, IORunnable whileRunning)
            throws Exception {
        while (!result.isDone() && !coordinatorFinished.isDone()) {
            Thread.sleep(POLL_MILLIS);
            if (checkpointRequested) {
                checkpointRequested = false;
                var unused = cluster.triggerCheckpoint(job)
                        .whenComplete((path, refusal) -> checkpointRequested |= refusal != null);
            }
            whileRunning.run();
        }
        if (!coordinatorFinished.isDone()) {
            throw new FlinkException(result.get()
                    .getSerializedThrowable()
                    .map(Throwable.class::cast)
                    .orElseGet(() -> new FlinkException("it was cancelled")));
        }
        return coordinatorFinished.get();
    }

    private JobGraph graphOf(FlinkJobSpec spec, Optional<Path> restored) {
        Configuration settings = new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                // A savepoint, and the first checkpoint of an attempt, copy the whole state.
                .set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, LoopbackMiniCluster.LONG_TIMEOUT)
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        FileLocation.of(checkpoints.folder().toFile()).text())
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        restored.ifPresent(checkpoint -> settings.set(
                StateRecoveryOptions.SAVEPOINT_PATH,
                FileLocation.of(checkpoint.toFile()).text()));
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(settings);
        FlinkJobGraphBuilder.build(flink, spec);
        StreamGraph graph = flink.getStreamGraph();
        graph.setJobName(FlinkJobGraphBuilder.JOB_NAME);
        return graph.getJobGraph();
    }
}
