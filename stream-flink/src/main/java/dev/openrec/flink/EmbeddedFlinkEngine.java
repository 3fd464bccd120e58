package dev.openrec.flink;

import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.HistoryFileListenerFactory;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.time.Duration;

/**
 * Runs the Flink job inside this process, with its checkpoints in the local state folder.
 *
 * @param flushInterval see {@link FlinkJobSpec}
 */
public record EmbeddedFlinkEngine(int parallelism, Duration flushInterval) implements StreamEngine {
    @Override
    public boolean run(
            StreamJobConfig request,
            StreamContext context,
            LocalStateFolder state,
            LeasedDataFolder folder,
            StopSignal stop)
            throws IOException {
        state.deleteStateIn(LocalStateFolder.ROCKSDB_FOLDER);
        EmbeddedJobRunner runner =
                new EmbeddedJobRunner(state.path().resolve(LocalStateFolder.FLINK_FOLDER), parallelism);
        try (StateSwitch stateSwitch =
                        new StateSwitch(context, new FlinkStandbyStates(this, request, state, runner.checkpoints()));
                EmbeddedCoordinatorHost host =
                        new EmbeddedCoordinatorHost(context, folder, runner, stateSwitch, stop)) {
            EmbeddedJobSupervisor supervisor = new EmbeddedJobSupervisor(host, runner, stateSwitch);
            return host.outages()
                    .runWithRestarts(
                            stop,
                            () -> supervisor.runAttempt(FlinkJobSpec.of(
                                    host.runId(), request, flushInterval, HistoryFileListenerFactory.NONE)));
        }
    }
}
