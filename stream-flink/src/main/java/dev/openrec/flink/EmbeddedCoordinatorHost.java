package dev.openrec.flink;

import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** Hosts the coordinator of an embedded job in openrec's own process. Closing it closes the runner. */
final class EmbeddedCoordinatorHost extends CoordinatorHost implements AutoCloseable {
    private final String runId = UUID.randomUUID().toString();
    private final EmbeddedJobRunner runner;
    private final Predicate<Optional<Catalog>> catalogSwitch;
    private final StopSignal stop;

    /** {@code catalogSwitch} does the work of {@link #advanceCatalogSwitch}. */
    EmbeddedCoordinatorHost(
            StreamContext context,
            LeasedDataFolder folder,
            EmbeddedJobRunner runner,
            Predicate<Optional<Catalog>> catalogSwitch,
            StopSignal stop) {
        super(context, folder, runner.checkpoints().folder().toString());
        this.runner = runner;
        this.catalogSwitch = catalogSwitch;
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
    public boolean isStopRequested() {
        return stop.await(Duration.ZERO);
    }

    @Override
    public boolean advanceCatalogSwitch(Optional<Catalog> awaited) {
        return catalogSwitch.test(awaited);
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
