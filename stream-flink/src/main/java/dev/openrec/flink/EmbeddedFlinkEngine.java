package dev.openrec.flink;

import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.HistoryFileListenerFactory;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.folder.PreparedStateSeed;
import dev.openrec.stream.recovery.CatalogSwitch;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;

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
        Path work = state.path().resolve("flink/work");
        FileLocation scratch = FileLocation.of(work.toFile());
        scratch.deleteRecursively();
        scratch.createFolder();
        LoopbackMiniCluster cluster = new LoopbackMiniCluster(work, parallelism);
        EmbeddedCheckpointFolder checkpoints =
                new EmbeddedCheckpointFolder(state.path().resolve("flink/checkpoints"));
        CatalogSwitch<PreparedStateSeed> catalogSwitch = new CatalogSwitch<>(
                context,
                (catalog, background, cancelled) ->
                        PreparedStateSeed.build(request.data(), catalog, background, cancelled));
        EmbeddedCoordinatorHost host =
                new EmbeddedCoordinatorHost(context, folder, cluster, checkpoints, catalogSwitch, stop);
        String runId = UUID.randomUUID().toString();
        CoordinatorHost.register(runId, host);
        try (catalogSwitch) {
            return host.outages()
                    .runWithRestarts(
                            stop,
                            () -> host.runAttempt(
                                    FlinkJobSpec.of(runId, request, flushInterval, HistoryFileListenerFactory.NONE),
                                    parallelism));
        } finally {
            cluster.closeAsync().exceptionally(ignored -> null).join();
            CoordinatorHost.unregister(runId);
            scratch.deleteRecursively();
        }
    }
}
