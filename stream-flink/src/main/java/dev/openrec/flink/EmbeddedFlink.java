package dev.openrec.flink;

import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.flink.job.CatalogChanged;
import dev.openrec.flink.job.Hosts;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.NewFiles;
import dev.openrec.flink.job.UnfitState;
import dev.openrec.stores.files.Location;
import dev.openrec.stream.Engine;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.archive.HistoryEpochChangedException;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Supervisor;
import dev.openrec.stream.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Runs the job in this process, one attempt after another, each from the last checkpoint in the state folder.
 *
 * @param flushInterval see {@link JobSpec}
 */
public record EmbeddedFlink(int parallelism, Duration flushInterval) implements Engine {
    @Override
    public boolean run(
            StreamRequest request, Context context, StateFolder state, FolderArchive archive, Supervisor.Stop stop)
            throws IOException {
        Path work = state.path().resolve("flink/work");
        Location scratch = Location.of(work.toFile());
        scratch.deleteAll();
        scratch.createFolder();
        LocalCluster cluster = new LocalCluster(work, parallelism);
        EmbeddedHost host = new EmbeddedHost(
                cluster, context, archive, new Checkpoints(state.path().resolve("flink/checkpoints")), stop);
        String run = UUID.randomUUID().toString();
        Hosts.register(run, host);
        try {
            return attemptUntilDone(host, () -> JobSpec.of(run, request, flushInterval, NewFiles.UNWATCHED), stop);
        } finally {
            host.shutDown();
            Hosts.forget(run);
            scratch.deleteAll();
        }
    }

    private boolean attemptUntilDone(EmbeddedHost host, Supplier<JobSpec> spec, Supervisor.Stop stop)
            throws IOException {
        Progress progress = host.context().progress();
        while (true) {
            try {
                host.archive().holdLease();
                return host.attempt(spec.get(), parallelism);
            } catch (OutageException outage) {
                host.outages().pause(outage);
            } catch (CatalogChanged | HistoryEpochChangedException changed) {
                progress.note(String.valueOf(changed.getMessage()));
            } catch (UnfitState unfit) {
                progress.note("The state " + unfit.why() + ", so it is made again from history.");
                host.checkpoints().dropAll();
            } catch (EmbeddedHost.Damaged damaged) {
                progress.note(damaged.getMessage() + ". It is made again from history.");
                host.checkpoints().dropAll();
            }
            if (stop.isAskedWithin(host.outages().nextWait())) {
                return false;
            }
        }
    }
}
