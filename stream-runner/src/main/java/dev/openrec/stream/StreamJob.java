package dev.openrec.stream;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.folder.Lease;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.hbase.HBaseRowStore;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.RedisServingStore;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.metrics.MetricsServer;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Safeguards;
import dev.openrec.stream.run.Stores;
import dev.openrec.stream.run.Supervisor;
import dev.openrec.stream.run.Vitals;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.KafkaTopics;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.RocksState;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The stream on the real stores. */
public final class StreamJob {
    /** Short, since a pause costs little and is told to the user. */
    private static final Duration HBASE_PATIENCE = Duration.ofSeconds(15);

    private final StreamRequest request;
    private final Context context;
    private final Origin origin;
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
        this.origin = new Origin(request.redis(), request.data(), request.data().history());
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
                ServingStore serving = new RedisServingStore(request.redis(), origin, false);
                HBaseRowStore rows =
                        request.hbase() == null ? null : new HBaseRowStore(request.hbase(), HBASE_PATIENCE)) {
            archive.catalog();
            List<HistoryFile> files = archive.allFiles();
            Optional<Checkpoint> checkpoint = archive.checkpoint();
            Safeguards.checkNoSnapshotWouldShrink(request.policy(), serving, checkpoint, archive, files);
            if (!request.adopt()) {
                origin.check();
            }
            List<Position> kept = checkpoint.orElse(Checkpoint.NONE).positions();
            Intake intake = new Intake(topics, kept, kept, request.policy().acceptLoss(), context.progress());
            return new Plan(
                    topics.ranges().size(),
                    intake.lag(),
                    files.size(),
                    rows == null ? List.of() : rows.missingTables());
        }
    }

    /**
     * Returns whether all that was read has been published, too.
     *
     * @param onAppend is told of new history files, and must return at once
     */
    public boolean run(Consumer<List<HistoryFile>> onAppend) throws IOException {
        try (RocksState state =
                        RocksState.open(request.state(), context.progress()).orElseThrow(this::stateIsTaken);
                MetricsServer metrics = request.metrics() == null ? null : serveMetrics(request.metrics());
                FolderArchive archive = new FolderArchive(request.data(), state.seat(), onAppend, context.progress())) {
            HBaseAddress hbase = request.hbase();
            Stores stores = new Stores(
                    state,
                    archive,
                    () -> new KafkaTopics(request.kafka()),
                    // Only at the start: a folder that adopts Redis later has the last word.
                    () -> new RedisServingStore(
                            request.redis(),
                            origin,
                            request.adopt() && vitals().lastCheckpoint().isEmpty()),
                    hbase == null ? null : () -> new HBaseRowStore(hbase, HBASE_PATIENCE));
            return new Supervisor(context, stores, this::isStopAskedWithin).run();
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

    private OpenrecException stateIsTaken() {
        return rivalThat(claim -> true)
                .orElseGet(() ->
                        new OpenrecException("Another stream is using the state folder " + request.state() + "."));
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
