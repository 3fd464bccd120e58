package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.flink.job.CoordinatorHost.JobOutcome;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.IncompatibleStateException;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.RestartRequiredException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/** Chooses the checkpoint that each attempt of the embedded job starts from, and discards one that cannot be used. */
final class EmbeddedJobSupervisor {
    private final EmbeddedCoordinatorHost host;
    private final EmbeddedJobRunner runner;
    private final EmbeddedCheckpointFolder checkpoints;
    private final StateSwitch stateSwitch;
    private Optional<Instant> lastCommitBeforeAttempt = Optional.empty();
    private boolean needsOlderAttempt;

    EmbeddedJobSupervisor(EmbeddedCoordinatorHost host, EmbeddedJobRunner runner, StateSwitch stateSwitch) {
        this.host = host;
        this.runner = runner;
        this.checkpoints = runner.checkpoints();
        this.stateSwitch = stateSwitch;
    }

    /**
     * Runs the job from its latest checkpoint, and returns whether everything that it read was published.
     *
     * @param specForNewState is for the catalog in use. A job with a checkpoint keeps the catalog that was served last.
     */
    boolean runAttempt(FlinkJobSpec specForNewState) throws IOException {
        stateSwitch.promoteIfReady(host.folder());
        checkpoints.deleteOlderAttempts();
        Optional<Path> restored = checkpoints.latest();
        FlinkJobSpec spec = restored.flatMap(checkpoint -> host.folder().servedCatalog())
                .map(specForNewState::withLayoutFor)
                .orElse(specForNewState);
        lastCommitBeforeAttempt = host.context().metrics().lastCheckpoint();
        needsOlderAttempt = true;
        try {
            return runner.run(spec, restored, this::deleteOlderAttemptOnceCommitted) == JobOutcome.ALL_PUBLISHED;
        } catch (Exception e) {
            OpenrecException cause = FlinkExceptionUnwrapper.findOpenrecCause(e).orElse(null);
            if (cause instanceof IncompatibleStateException incompatible) {
                checkpoints.deleteAll();
                throw incompatible.asRestart();
            }
            if (cause != null) {
                throw cause;
            }
            // An unexplained failure between a restore and the first commit is taken for a damaged checkpoint.
            if (restored.isPresent() && !hasCommitted()) {
                throw discardState(OpenrecException.because("Cannot go on from " + host.stateLocation(), e)
                                .getMessage() + ". It is made again from history.");
            }
            throw OpenrecException.because(
                    "Flink has failed (" + host.stateLocation() + " may be deleted: history has everything)", e);
        }
    }

    private boolean hasCommitted() {
        return !host.context().metrics().lastCheckpoint().equals(lastCommitBeforeAttempt);
    }

    private void deleteOlderAttemptOnceCommitted() throws IOException {
        if (needsOlderAttempt && hasCommitted()) {
            needsOlderAttempt = false;
            checkpoints.deleteOlderAttempts();
        }
    }

    private RestartRequiredException discardState(String message) throws IOException {
        checkpoints.deleteAll();
        return new RestartRequiredException(message);
    }
}
