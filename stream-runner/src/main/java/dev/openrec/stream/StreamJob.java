package dev.openrec.stream;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.stores.folder.Lease;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.hbase.HBaseListRows;
import dev.openrec.stores.hbase.HBaseRowStore;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.metrics.MetricsServer;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Safeguards;
import dev.openrec.stream.run.Vitals;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.KafkaTopics;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.StateFolder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stream on the real stores. */
public final class StreamJob {
    private final StreamRequest request;
    private final Context context;

    private final CountDownLatch stop = new CountDownLatch(1);

    /**
     * What a run would find.
     *
     * @param lag records beyond those that history has
     */
    public record Plan(int partitions, long lag, int historyFiles, List<String> tablesToCreate) {}

    public StreamJob(StreamRequest request, Clock clock, Progress progress) {
        this.request = request;
        this.context = new Context(request.policy(), clock, progress, new Vitals(clock.instant()));
    }

    public Vitals vitals() {
        return context.vitals();
    }

    /** From any thread: asks the stream to checkpoint and return. */
    public void stop() {
        stop.countDown();
    }

    public boolean isStopping() {
        return stop.getCount() == 0;
    }

    /** Reaches every store, makes the checks that need no state, and changes nothing. */
    public Plan plan() {
        try (FolderArchive archive = new FolderArchive(request.data(), "", none -> {}, context.progress());
                Topics topics = new KafkaTopics(request.kafka());
                ServingStore serving = request.serving(false);
                HBaseRowStore rows = request.rows();
                HBaseListRows listRows = request.listRows()) {
            archive.catalog();
            List<HistoryFile> files = archive.listHistory(
                            request.policy().acceptLoss() ? Archive.OnLoss.ACCEPT : Archive.OnLoss.FAIL, file -> true)
                    .files();
            Optional<Checkpoint> checkpoint = archive.checkpoint();
            Safeguards.checkNoSnapshotWouldShrink(request.policy(), serving, checkpoint, archive, files);
            if (!request.adopt()) {
                request.origin().check();
            }
            List<Position> kept = checkpoint.orElse(Checkpoint.NONE).positions();
            Intake intake = new Intake(topics, kept, kept, request.policy().acceptLoss(), context.progress());
            return new Plan(
                    topics.ranges().size(),
                    intake.lag(),
                    files.size(),
                    Stream.concat(
                                    rows == null ? Stream.empty() : rows.missingTables().stream(),
                                    listRows == null ? Stream.empty() : listRows.missingTables().stream())
                            .toList());
        }
    }

    /** As {@link #plan}, for a job that waits out an outage by itself. */
    public void checkUnlessAway() {
        try {
            plan();
        } catch (OutageException away) {
            context.progress().note(away.getMessage() + ". The job will wait for it.");
        }
    }

    /**
     * Returns whether all that was read has been published, too.
     *
     * @param metrics where to serve them; null for nowhere
     * @param onAppend is told of new history files, and must return at once
     */
    public boolean run(
            Engine engine, Path stateFolder, @Nullable InetSocketAddress metrics, Consumer<List<HistoryFile>> onAppend)
            throws IOException {
        try (StateFolder state = StateFolder.open(stateFolder).orElseThrow(() -> taken(stateFolder));
                MetricsServer server = metrics == null ? null : serveMetrics(metrics);
                FolderArchive archive = new FolderArchive(request.data(), state.seat(), onAppend, context.progress())) {
            return engine.run(request, context, state, archive, this::isStopAskedWithin);
        }
    }

    private boolean isStopAskedWithin(Duration time) {
        try {
            return stop.await(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    private MetricsServer serveMetrics(InetSocketAddress address) {
        try {
            return new MetricsServer(address, vitals(), context.clock());
        } catch (OpenrecException portIsTaken) {
            throw rivalThat(claim -> claim.looksAliveAt(context.clock().instant()))
                    .orElse(portIsTaken);
        }
    }

    private OpenrecException taken(Path stateFolder) {
        return rivalThat(claim -> true)
                .orElseGet(() -> new OpenrecException("Another stream is using the state folder " + stateFolder + "."));
    }

    /** A second copy meets the first one's state folder and port before it meets its lease. */
    private Optional<OpenrecException> rivalThat(Predicate<Lease.Claim> test) {
        try {
            return Workspace.streamIn(request.data())
                    .filter(test)
                    .map(claim -> FolderArchive.busy(request.data(), claim.process()));
        } catch (IOException unknown) {
            return Optional.empty();
        }
    }
}
