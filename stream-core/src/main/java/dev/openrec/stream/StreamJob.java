package dev.openrec.stream;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobLease;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.serving.hbase.HBaseEntityRowStore;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.kafka.KafkaTopicClient;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.metrics.MetricsServer;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.recovery.SnapshotOverwriteCheck;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StreamContext;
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
    private final StreamContext context;

    private final CountDownLatch stop = new CountDownLatch(1);

    /**
     * What a run would find.
     *
     * @param lag records beyond those that history has
     */
    public record DryRunResult(int partitions, long lag, int historyFiles, List<String> tablesToCreate) {
        public DryRunResult plusTables(List<String> more) {
            return new DryRunResult(
                    partitions,
                    lag,
                    historyFiles,
                    Stream.concat(tablesToCreate.stream(), more.stream()).toList());
        }
    }

    public StreamJob(StreamRequest request, Clock clock, ProgressListener progress) {
        this.request = request;
        this.context = new StreamContext(request.options(), clock, progress, new StreamMetrics(clock.instant()));
    }

    public StreamMetrics metrics() {
        return context.metrics();
    }

    /** From any thread: asks the stream to checkpoint and return. */
    public void stop() {
        stop.countDown();
    }

    public boolean isStopping() {
        return stop.getCount() == 0;
    }

    /** Reaches every store, makes the checks that need no state, and changes nothing. */
    public DryRunResult dryRun() {
        try (LeasedDataFolder archive = new LeasedDataFolder(request.data(), "", none -> {}, context.progress());
                TopicClient topics = new KafkaTopicClient(request.kafka());
                ServingStore serving = request.connectRedis(false);
                HBaseEntityRowStore rows = request.connectHBase()) {
            archive.catalog();
            List<HistoryFile> files = archive.listHistory(
                            request.options().acceptLoss() ? HistoryLossPolicy.ACCEPT : HistoryLossPolicy.FAIL,
                            file -> true)
                    .files();
            SnapshotOverwriteCheck.check(request.options(), serving, archive, files);
            if (!request.adopt()) {
                request.ownership().checkNoOtherOwner();
            }
            List<PartitionOffset> kept =
                    archive.checkpoint().orElse(StreamCheckpoint.NONE).positions();
            OffsetTrackingConsumer consumer = new OffsetTrackingConsumer(
                    topics, kept, kept, request.options().acceptLoss(), context.progress());
            return new DryRunResult(
                    topics.ranges().size(),
                    consumer.lag(),
                    files.size(),
                    rows == null ? List.of() : rows.missingTables());
        }
    }

    /** As {@link #dryRun}, for a job that waits out an outage by itself. */
    public void checkIgnoringOutages() {
        try {
            dryRun();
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
            StreamEngine engine,
            Path stateFolder,
            @Nullable InetSocketAddress metrics,
            Consumer<List<HistoryFile>> onAppend)
            throws IOException {
        try (LocalStateFolder state =
                        LocalStateFolder.open(stateFolder).orElseThrow(() -> stateFolderInUse(stateFolder));
                MetricsServer server = metrics == null ? null : serveMetrics(metrics);
                LeasedDataFolder archive =
                        new LeasedDataFolder(request.data(), state.holderId(), onAppend, context.progress())) {
            return engine.run(request, context, state, archive, this::awaitStop);
        }
    }

    private boolean awaitStop(Duration time) {
        try {
            return stop.await(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    private MetricsServer serveMetrics(InetSocketAddress address) {
        try {
            return new MetricsServer(address, metrics(), context.clock());
        } catch (OpenrecException portIsTaken) {
            throw otherStreamError(claim -> claim.looksAliveAt(context.clock().instant()))
                    .orElse(portIsTaken);
        }
    }

    private OpenrecException stateFolderInUse(Path stateFolder) {
        return otherStreamError(claim -> true)
                .orElseGet(() -> new OpenrecException("Another stream is using the state folder " + stateFolder + "."));
    }

    /** A second copy meets the first one's state folder and port before it meets its lease. */
    private Optional<OpenrecException> otherStreamError(Predicate<JobLease.Claim> test) {
        try {
            return JobWorkspace.streamLeaseIn(request.data())
                    .filter(test)
                    .map(claim -> LeasedDataFolder.leaseHeldBy(request.data(), claim.process()));
        } catch (IOException unknown) {
            return Optional.empty();
        }
    }
}
