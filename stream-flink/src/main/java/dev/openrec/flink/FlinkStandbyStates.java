package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StandbyState;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Makes a standby state with a second job, on a second embedded cluster. That job reads history and publishes nothing,
 * and its savepoint is the standby state.
 *
 * @param live the checkpoints of the job that serves
 */
record FlinkStandbyStates(
        EmbeddedFlinkEngine engine,
        StreamJobConfig request,
        LocalStateFolder stateFolder,
        EmbeddedCheckpointFolder live)
        implements StateSwitch.Preparation {
    @Override
    public StandbyState prepare(Catalog catalog, StreamContext background, StopSignal cancelled) throws IOException {
        return stateFolder.makeStandby(folder -> {
            Path savepoint = runStandbyJob(folder, catalog, background, cancelled);
            return () -> live.replaceAllWith(savepoint);
        });
    }

    private Path runStandbyJob(Path folder, Catalog catalog, StreamContext background, StopSignal cancelled)
            throws IOException {
        EmbeddedJobRunner runner = new EmbeddedJobRunner(folder, engine.parallelism());
        try (LeasedDataFolder history = LeasedDataFolder.forBackgroundWork(request.data(), background.progress());
                EmbeddedCoordinatorHost host =
                        new EmbeddedCoordinatorHost(background, history, runner, null, cancelled)) {
            FlinkJobSpec spec = FlinkJobSpec.ofStandby(host.runId(), request, engine.flushInterval(), catalog);
            return runner.runToSavepoint(spec, folder, cancelled);
        } catch (Exception e) {
            throw FlinkExceptionUnwrapper.findOpenrecCause(e)
                    .orElseGet(() -> OpenrecException.because("Flink has failed", e));
        }
    }
}
