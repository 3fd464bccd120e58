package dev.openrec.stream;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobLease;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.serving.hbase.HBaseClientEntityTables;
import dev.openrec.serving.redis.StreamRedisStore;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.kafka.KafkaTopicConsumer;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.metrics.MetricsServer;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.recovery.StartupChecks;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StartKind;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs an engine against the real stores, with its state folder and metrics server, or makes a dry run. */
public final class StreamJob {
    private final StreamJobConfig request;
    private final StreamContext context;

    private final CountDownLatch stop = new CountDownLatch(1);

    /**
     * What a run would find at its start.
     *
     * @param lag the number of Kafka records that history does not have yet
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

    public StreamJob(StreamJobConfig request, Clock clock, ProgressListener progress) {
        this.request = request;
        this.context = new StreamContext(request.options(), clock, progress, new StreamMetrics(clock.instant()));
    }

    public StreamMetrics metrics() {
        return context.metrics();
    }

    /** Asks the stream to take a checkpoint and return. May be called from any thread. */
    public void stop() {
        stop.countDown();
    }

    public boolean isStopping() {
        return stop.getCount() == 0;
    }

    /** Connects to every store and makes the start-up checks that need no state. Changes nothing. */
    public DryRunResult dryRun() {
        try (LeasedDataFolder folder = new LeasedDataFolder(request.data(), "", none -> {}, context.progress());
                TopicConsumer topics = new KafkaTopicConsumer(request.kafka());
                StreamRedisStore serving = request.connectRedis(StartKind.FIRST);
                HBaseClientEntityTables rows = request.connectHBase()) {
            StartupChecks.Findings found =
                    new StartupChecks(context, folder, topics, serving, rows, StartKind.FIRST).dryRun();
            return new DryRunResult(
                    topics.ranges().size(),
                    found.lag(),
                    found.historyFiles(),
                    rows == null ? List.of() : rows.missingTables());
        }
    }

    /** Makes a {@link #dryRun} before a job is submitted. An outage is only logged, since the job will wait it out. */
    public void checkIgnoringOutages() {
        try {
            dryRun();
        } catch (OutageException outage) {
            context.progress().warn(outage.getMessage() + ". The job will wait for it.");
        }
    }

    /**
     * Runs the stream, and returns whether everything that was read has been published.
     *
     * @param metrics the address at which to serve metrics; null to serve none
     * @param onAppend receives the history files that each checkpoint adds, and must not block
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
                LeasedDataFolder folder =
                        new LeasedDataFolder(request.data(), state.holderId(), onAppend, context.progress())) {
            // A killed stream may have left an unfinished standby state behind.
            state.deleteStandby();
            return engine.run(request, context, state, folder, StopSignal.of(stop));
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

    /**
     * Names the stream that holds the lease, if any. A second stream fails on the first one's state folder or port
     * before it tries the lease, and this error explains the failure better.
     */
    private Optional<OpenrecException> otherStreamError(Predicate<JobLease.Claim> filter) {
        try {
            return JobWorkspace.streamLeaseIn(request.data())
                    .filter(filter)
                    .map(claim -> LeasedDataFolder.leaseHeldBy(request.data(), claim.process()));
        } catch (IOException unknown) {
            return Optional.empty();
        }
    }
}
