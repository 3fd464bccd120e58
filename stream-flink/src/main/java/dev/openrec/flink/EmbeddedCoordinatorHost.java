package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.history.files.FileLocation;
import dev.openrec.runner.LightEngineSupervisor;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.recovery.OutageTracker;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.FlinkException;

/** This process as the job's host. It holds the lease between attempts too. */
final class EmbeddedCoordinatorHost implements CoordinatorHost {
    private static final long POLL_MILLIS = 50;

    /** The state cannot be restored or read. */
    static final class DamagedStateException extends OpenrecException {
        DamagedStateException(OpenrecException described) {
            super(String.valueOf(described.getMessage()), described);
        }
    }

    private final LoopbackMiniCluster cluster;
    private final StreamContext context;
    private final LeasedDataFolder archive;
    private final EmbeddedCheckpointFolder checkpoints;
    private final LightEngineSupervisor.StopSignal stop;
    private final OutageTracker outages;
    private volatile boolean checkpointWanted;
    private volatile CompletableFuture<Boolean> published = new CompletableFuture<>();

    EmbeddedCoordinatorHost(
            LoopbackMiniCluster cluster,
            StreamContext context,
            LeasedDataFolder archive,
            EmbeddedCheckpointFolder checkpoints,
            LightEngineSupervisor.StopSignal stop) {
        this.cluster = cluster;
        this.context = context;
        this.archive = archive;
        this.checkpoints = checkpoints;
        this.stop = stop;
        this.outages = new OutageTracker(context, archive);
    }

    /** Runs the job until it has finished, and returns whether all was published; or throws why it has failed. */
    boolean attempt(FlinkJobSpec spec, int parallelism) throws IOException {
        checkpoints.dropOlderAttempts();
        Optional<Path> restored = checkpoints.latest();
        Optional<Instant> before = context.metrics().lastCheckpoint();
        published = new CompletableFuture<>();
        checkpointWanted = false;
        try {
            return run(graphOf(spec, parallelism, restored), before);
        } catch (Exception e) {
            boolean damaged =
                    restored.isPresent() && context.metrics().lastCheckpoint().equals(before);
            throw FlinkExceptionUnwrapper.findOpenrecCause(e)
                    .orElseGet(() -> damaged
                            ? new DamagedStateException(OpenrecException.because("Cannot go on from " + stateName(), e))
                            : OpenrecException.because(
                                    "Flink has failed (" + stateName() + " may be deleted: history has everything)",
                                    e));
        }
    }

    EmbeddedCheckpointFolder checkpoints() {
        return checkpoints;
    }

    void shutDown() {
        cluster.closeAsync().exceptionally(whatever -> null).join();
    }

    @Override
    public StreamContext context() {
        return context;
    }

    @Override
    public LeasedDataFolder folder() {
        return archive;
    }

    @Override
    public OutageTracker outages() {
        return outages;
    }

    @Override
    public String stateName() {
        return checkpoints.folder().toString();
    }

    @Override
    public boolean isStopRequested() {
        return stop.await(Duration.ZERO);
    }

    @Override
    public void requestCheckpoint() {
        checkpointWanted = true;
    }

    /** Flink deletes the checkpoints of a job that finishes, and keeps those of one that is cancelled. */
    @Override
    public boolean finish(boolean everything) {
        published.complete(everything);
        return true;
    }

    @Override
    public void release() {}

    private boolean run(JobGraph graph, Optional<Instant> checkpointBefore) throws Exception {
        if (!cluster.isRunning()) {
            cluster.start();
        }
        JobID job = cluster.submitJob(graph).get().getJobID();
        CompletableFuture<JobResult> result = cluster.requestJobResult(job);
        boolean leansOnOlder = true;
        while (!result.isDone() && !published.isDone()) {
            Thread.sleep(POLL_MILLIS);
            if (checkpointWanted) {
                checkpointWanted = false;
                var unused = cluster.triggerCheckpoint(job)
                        .whenComplete((path, refusal) -> checkpointWanted |= refusal != null);
            }
            if (leansOnOlder && !context.metrics().lastCheckpoint().equals(checkpointBefore)) {
                leansOnOlder = false;
                checkpoints.dropOlderAttempts();
            }
        }
        if (!published.isDone()) {
            throw new FlinkException(result.get()
                    .getSerializedThrowable()
                    .map(Throwable.class::cast)
                    .orElseGet(() -> new FlinkException("it was cancelled")));
        }
        var unused = cluster.cancelJob(job);
        result.get();
        return published.get();
    }

    private JobGraph graphOf(FlinkJobSpec spec, int parallelism, Optional<Path> restored) {
        Configuration settings = new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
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
