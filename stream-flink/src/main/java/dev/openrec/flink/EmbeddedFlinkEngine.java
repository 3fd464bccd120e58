package dev.openrec.flink;

import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.flink.job.CoordinatorHostRegistry;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.HistoryFileListenerFactory;
import dev.openrec.flink.job.IncompatibleStateException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.runner.LightEngineSupervisor;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.folder.HistoryEpochChangedException;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.recovery.CatalogChangedException;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Runs the job in this process, one attempt after another, each from the last checkpoint in the state folder.
 *
 * @param flushInterval see {@link FlinkJobSpec}
 */
public record EmbeddedFlinkEngine(int parallelism, Duration flushInterval) implements StreamEngine {
    @Override
    public boolean run(
            StreamRequest request,
            StreamContext context,
            LocalStateFolder state,
            LeasedDataFolder archive,
            LightEngineSupervisor.StopSignal stop)
            throws IOException {
        Path work = state.path().resolve("flink/work");
        FileLocation scratch = FileLocation.of(work.toFile());
        scratch.deleteRecursively();
        scratch.createFolder();
        LoopbackMiniCluster cluster = new LoopbackMiniCluster(work, parallelism);
        EmbeddedCoordinatorHost host = new EmbeddedCoordinatorHost(
                cluster,
                context,
                archive,
                new EmbeddedCheckpointFolder(state.path().resolve("flink/checkpoints")),
                stop);
        String run = UUID.randomUUID().toString();
        CoordinatorHostRegistry.register(run, host);
        try {
            return attemptUntilDone(
                    host, () -> FlinkJobSpec.of(run, request, flushInterval, HistoryFileListenerFactory.NONE), stop);
        } finally {
            host.shutDown();
            CoordinatorHostRegistry.forget(run);
            scratch.deleteRecursively();
        }
    }

    private boolean attemptUntilDone(
            EmbeddedCoordinatorHost host, Supplier<FlinkJobSpec> spec, LightEngineSupervisor.StopSignal stop)
            throws IOException {
        ProgressListener progress = host.context().progress();
        while (true) {
            try {
                host.folder().holdLease();
                return host.attempt(spec.get(), parallelism);
            } catch (OutageException outage) {
                host.outages().pause(outage);
            } catch (CatalogChangedException | HistoryEpochChangedException changed) {
                progress.note(String.valueOf(changed.getMessage()));
            } catch (IncompatibleStateException unfit) {
                progress.note("The state " + unfit.reason() + ", so it is made again from history.");
                host.checkpoints().dropAll();
            } catch (EmbeddedCoordinatorHost.DamagedStateException damaged) {
                progress.note(damaged.getMessage() + ". It is made again from history.");
                host.checkpoints().dropAll();
            }
            if (stop.await(host.outages().nextBackoff())) {
                return false;
            }
        }
    }
}
