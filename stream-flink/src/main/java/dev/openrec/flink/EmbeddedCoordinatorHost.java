package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.IncompatibleStateException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.folder.PreparedStateSeed;
import dev.openrec.stream.recovery.CatalogSwitch;
import dev.openrec.stream.runtime.RestartRequiredException;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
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

/** Hosts the coordinator in openrec's own process, and submits each attempt as a job to the embedded cluster. */
final class EmbeddedCoordinatorHost extends CoordinatorHost {
    private static final long POLL_MILLIS = 50;

    private final LoopbackMiniCluster cluster;
    private final EmbeddedCheckpointFolder checkpoints;
    private final CatalogSwitch<PreparedStateSeed> catalogSwitch;
    private final StopSignal stop;
    private volatile boolean checkpointRequested;
    /** Completes when the coordinator has finished. */
    private volatile CompletableFuture<JobOutcome> finished = new CompletableFuture<>();

    EmbeddedCoordinatorHost(
            StreamContext context,
            LeasedDataFolder folder,
            LoopbackMiniCluster cluster,
            EmbeddedCheckpointFolder checkpoints,
            CatalogSwitch<PreparedStateSeed> catalogSwitch,
            StopSignal stop) {
        super(context, folder, checkpoints.folder().toString());
        this.cluster = cluster;
        this.checkpoints = checkpoints;
        this.catalogSwitch = catalogSwitch;
        this.stop = stop;
    }

    /** Runs the job from its latest checkpoint, and returns whether everything that it read was published. */
    boolean runAttempt(FlinkJobSpec ofCatalogInUse, int parallelism) throws IOException {
        Optional<PreparedStateSeed> prepared = catalogSwitch.takePreparedFor(folder().catalog());
        if (prepared.isPresent()) {
            folder().offerSeed(prepared.get());
            checkpoints.deleteAll();
        }
        checkpoints.deleteOlderAttempts();
        Optional<Path> restored = checkpoints.latest();
        FlinkJobSpec spec = restored.flatMap(checkpoint -> folder().servedCatalog())
                .map(ofCatalogInUse::withLayoutFor)
                .orElse(ofCatalogInUse);
        Optional<Instant> lastCommit = context().metrics().lastCheckpoint();
        BooleanSupplier hasCommitted =
                () -> !context().metrics().lastCheckpoint().equals(lastCommit);
        finished = new CompletableFuture<>();
        checkpointRequested = false;
        try {
            return runJob(graphOf(spec, parallelism, restored), hasCommitted);
        } catch (Exception e) {
            OpenrecException cause = FlinkExceptionUnwrapper.findOpenrecCause(e).orElse(null);
            if (cause instanceof IncompatibleStateException incompatible) {
                throw discardState("The state " + incompatible.reason() + ", so it is made again from history.");
            }
            if (cause != null) {
                throw cause;
            }
            // An unexplained failure between a restore and the first commit is taken for a damaged checkpoint.
            if (restored.isPresent() && !hasCommitted.getAsBoolean()) {
                throw discardState(OpenrecException.because("Cannot go on from " + stateLocation(), e)
                                .getMessage() + ". It is made again from history.");
            }
            throw OpenrecException.because(
                    "Flink has failed (" + stateLocation() + " may be deleted: history has everything)", e);
        }
    }

    @Override
    public Optional<StateSeed> openSeed(StateSeedRequest request) {
        return folder().openSeed(request);
    }

    @Override
    public boolean isStopRequested() {
        return stop.await(Duration.ZERO);
    }

    @Override
    public boolean advanceCatalogSwitch(Optional<Catalog> awaited) {
        return catalogSwitch.advance(awaited);
    }

    @Override
    public void requestCheckpoint() {
        checkpointRequested = true;
    }

    /** The job is cancelled, since Flink would delete the checkpoints of a job that finishes. */
    @Override
    public boolean endJob(JobOutcome outcome) {
        finished.complete(outcome);
        return true;
    }

    private RestartRequiredException discardState(String message) throws IOException {
        checkpoints.deleteAll();
        return new RestartRequiredException(message);
    }

    private boolean runJob(JobGraph graph, BooleanSupplier hasCommitted) throws Exception {
        if (!cluster.isRunning()) {
            cluster.start();
        }
        JobID job = cluster.submitJob(graph).get().getJobID();
        CompletableFuture<JobResult> result = cluster.requestJobResult(job);
        boolean needsOlderAttempt = true;
        while (!result.isDone() && !finished.isDone()) {
            Thread.sleep(POLL_MILLIS);
            if (checkpointRequested) {
                checkpointRequested = false;
                var unused = cluster.triggerCheckpoint(job)
                        .whenComplete((path, refusal) -> checkpointRequested |= refusal != null);
            }
            if (needsOlderAttempt && hasCommitted.getAsBoolean()) {
                needsOlderAttempt = false;
                checkpoints.deleteOlderAttempts();
            }
        }
        if (!finished.isDone()) {
            throw new FlinkException(result.get()
                    .getSerializedThrowable()
                    .map(Throwable.class::cast)
                    .orElseGet(() -> new FlinkException("it was cancelled")));
        }
        var unused = cluster.cancelJob(job);
        result.get();
        return finished.get() == JobOutcome.ALL_PUBLISHED;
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
