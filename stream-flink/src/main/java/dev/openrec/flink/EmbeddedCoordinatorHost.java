package dev.openrec.flink;

import static java.util.Objects.requireNonNull;

import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.recovery.RequiredState;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Hosts the coordinator of an embedded job in openrec's own process. Closing it closes the runner. */
final class EmbeddedCoordinatorHost extends CoordinatorHost implements AutoCloseable {
    private final String runId = UUID.randomUUID().toString();
    private final EmbeddedJobRunner runner;
    private final @Nullable StateSwitch stateSwitch;
    private final StopSignal stop;

    /** {@code stateSwitch} is null for a standby job. */
    EmbeddedCoordinatorHost(
            StreamContext context,
            LeasedDataFolder folder,
            EmbeddedJobRunner runner,
            @Nullable StateSwitch stateSwitch,
            StopSignal stop) {
        super(context, folder, runner.checkpoints().folder().toString());
        this.runner = runner;
        this.stateSwitch = stateSwitch;
        this.stop = stop;
        register(runId, this);
    }

    /** Returns the {@link FlinkJobSpec#runId} of the jobs that this object hosts. */
    String runId() {
        return runId;
    }

    @Override
    public Optional<StateSeed> openSeed(StateSeedRequest request) {
        return folder().openSeed(request);
    }

    @Override
    public boolean canDeleteCheckpoints() {
        return true;
    }

    @Override
    public boolean isStopRequested() {
        return stop.await(Duration.ZERO);
    }

    @Override
    public boolean advanceStateSwitch(Optional<RequiredState> required) {
        return requireNonNull(stateSwitch).advance(required);
    }

    @Override
    public void requestCheckpoint() {
        runner.requestCheckpoint();
    }

    @Override
    public boolean endJob(JobOutcome outcome) {
        runner.onCoordinatorFinished(outcome);
        return true;
    }

    @Override
    public void close() throws IOException {
        try {
            runner.close();
        } finally {
            unregister(runId);
        }
    }
}
