package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.IncompatibleStateException;
import dev.openrec.flink.serve.PublishingOperatorKind;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.redis.CommitMarker;
import dev.openrec.serving.redis.RedisServingStore;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.kafka.KafkaTopicClient;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.recovery.CatalogChangedException;
import dev.openrec.stream.recovery.GroupOffsetCommitter;
import dev.openrec.stream.recovery.RepublishCheck;
import dev.openrec.stream.recovery.SnapshotOverwriteCheck;
import dev.openrec.stream.recovery.StartupChecks;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator does for one crew. The first round is every history file that the state lacks and then the topics up to
 * their end offsets, and nothing is published before it ends; so Redis never goes back, whoever wrote it last. New history
 * files and each batch job begin another round.
 */
final class CoordinatorLoop implements AutoCloseable {
    private static final Duration REDIS_CHECK_INTERVAL = Duration.ofMillis(200);

    private final FlinkJobSpec spec;
    private final CoordinatorHost host;
    private final StreamContext context;
    private final SourceReaderGroup readerGroup;
    private final Connections stores;
    private final StartupChecks recovery;
    private final CatalogStamp stamp;
    private final UnreadHistory unread;
    private final FlinkCheckpointCommitter committer;
    private final Map<Integer, UnreadHistory.Split> splitsByReader = new HashMap<>();
    private final Map<Integer, Long> lags = new HashMap<>();
    private final Map<Integer, List<String>> kafkaProblems = new HashMap<>();
    private final IntervalTimer sinceStart;
    private final IntervalTimer sinceRedisSeen;
    private final IntervalTimer sinceStoresSeen;
    private final IntervalTimer sinceHistorySeen;
    private final long lagAtStart;
    private boolean reading;
    private int caughtUpReaders;
    private long epoch;
    private long endedEpoch;
    private long publishedEpoch;
    private boolean halted;
    private boolean finished;
    private @Nullable OpenrecException failure;

    private record Connections(TopicClient topics, RedisServingStore serving) implements AutoCloseable {
        static Connections open(StreamRequest request, boolean mayAdopt) {
            TopicClient topics = new KafkaTopicClient(request.kafka());
            try {
                return new Connections(topics, request.connectRedis(mayAdopt));
            } catch (RuntimeException e) {
                topics.close();
                throw e;
            }
        }

        @Override
        public void close() {
            try (topics) {
                serving.close();
            }
        }
    }

    /** It writes nothing until all checks have passed. */
    private CoordinatorLoop(
            FlinkJobSpec spec, CoordinatorHost host, SourceReaderGroup readerGroup, Connections stores) {
        this.spec = spec;
        this.host = host;
        this.context = host.context();
        this.readerGroup = readerGroup;
        this.stores = stores;
        sinceStart = new IntervalTimer(context.clock());
        sinceRedisSeen = new IntervalTimer(context.clock());
        sinceStoresSeen = new IntervalTimer(context.clock());
        sinceHistorySeen = new IntervalTimer(context.clock());

        StreamOptions options = context.policy();
        StreamDataFolder folder = host.folder();
        EnumeratorState state = readerGroup.restored();
        Catalog catalog = spec.catalog();
        stamp = catalog.stamp();
        String batchJob = stores.serving().lastBatchJobToken();
        Optional<StreamCheckpoint> checkpoint = folder.checkpoint();
        List<PartitionOffset> kept = checkpoint.orElse(StreamCheckpoint.NONE).positions();
        recovery = new StartupChecks(
                context, folder, stores.serving(), isFirstStart(spec, host, readerGroup), host.stateName());
        StreamDataFolder.ListedHistory listing = recovery.listHistory(readerGroup.files());
        List<HistoryFile> history = listing.files();
        Optional<StartupChecks.StateAhead> ahead = recovery.whyStateIsAheadOf(listing, readerGroup.files());
        SnapshotOverwriteCheck.checkNoSnapshotWouldShrink(options, stores.serving(), checkpoint, folder, history);
        OffsetTrackingConsumer consumer;
        // A connection of its own loads the classes for closing one, which Flink takes away as soon as a job has ended.
        try (TopicClient topics = new KafkaTopicClient(spec.request().kafka())) {
            // The readers tell of any loss that is accepted.
            consumer = new OffsetTrackingConsumer(
                    topics,
                    state.readingTopics() ? kept : List.of(),
                    StartupChecks.positionsNeeded(kept, ahead, topics),
                    recovery.acceptsLoss(),
                    ProgressListener.SILENT);
        }
        if (ahead.isPresent()) {
            throw new IncompatibleStateException(ahead.get().description());
        }
        lagAtStart = consumer.lag();

        stores.serving().claim();
        recovery.noteHistoryInRedis(listing);
        Optional<CommitMarker> found = stores.serving().readCommitMarker();
        RepublishCheck republishCheck = new RepublishCheck(
                context, found, Optional.of(state.markerRevision()).filter(revision -> revision > 0));
        try (EntityRowStore rows = spec.request().connectHBase()) {
            republishCheck.createTables(rows);
        }
        boolean everything =
                consumer.hasAcceptedLoss() || republishCheck.isNeededUnder(catalog) || !state.redisComplete();
        long lastRound = found.map(CommitMarker::epochFence)
                .map(CommitMarker.EpochFence::inputEpoch)
                .orElse(0L);
        epoch = Math.max(
                Math.max(republishCheck.lastRevision(folder.durableWatermark()), lastRound) + 1,
                context.clock().millis());
        unread = new UnreadHistory(folder, readerGroup.files(), history, context.progress());
        committer = new FlinkCheckpointCommitter(
                spec,
                host,
                readerGroup,
                stores.serving(),
                new GroupOffsetCommitter(stores.topics()::commit, context.progress()),
                checkpoint.orElse(StreamCheckpoint.NONE),
                CommitMarker.of(epoch, !everything, options.servingSettings(catalog))
                        .withEpochFence(new CommitMarker.EpochFence(epoch, batchJob)));
    }

    static CoordinatorLoop start(FlinkJobSpec spec, CoordinatorHost host, SourceReaderGroup readerGroup) {
        if (!readerGroup.restored().layout().equals(spec.layout())) {
            throw new IncompatibleStateException();
        }
        host.folder().holdLease();
        // Only at the start: a folder that adopts Redis later has the last word.
        Connections stores = Connections.open(spec.request(), isFirstStart(spec, host, readerGroup));
        try {
            CoordinatorLoop session = new CoordinatorLoop(spec, host, readerGroup, stores);
            session.committer.begin();
            return session;
        } catch (RuntimeException e) {
            stores.close();
            throw e;
        }
    }

    /** Checks both the state and the vitals, since a cluster loses the vitals at a failover and the embedded job may drop its state. */
    private static boolean isFirstStart(FlinkJobSpec spec, CoordinatorHost host, SourceReaderGroup readerGroup) {
        return !readerGroup.restored().runId().equals(spec.runId())
                && host.context().metrics().lastCheckpoint().isEmpty();
    }

    /** Does a little of whatever there is to do. */
    void step(Duration wait) throws InterruptedException {
        for (SourceReaderGroup.Notification signal = readerGroup.poll(wait);
                signal != null;
                signal = readerGroup.poll(Duration.ZERO)) {
            handle(signal);
        }
        FlinkCheckpointCommitter.Outcome outcome = committer.commitCompletedCheckpoint();
        if (readerGroup.isClosed() || finished) {
            return;
        }
        if (outcome == FlinkCheckpointCommitter.Outcome.ALL_IN_STATE
                || (outcome == FlinkCheckpointCommitter.Outcome.ALL_COMMITTED && failure != null)) {
            finish();
        } else if (outcome != FlinkCheckpointCommitter.Outcome.NOTHING_TO_COMMIT && halted) {
            host.requestCheckpoint();
        } else if (outcome != FlinkCheckpointCommitter.Outcome.NOTHING_TO_COMMIT && hasRecovered()) {
            host.outages().resume();
        }
        if (!halted) {
            checkStores();
            sendCommands();
        }
        context.metrics()
                .heartbeat(
                        context.clock().instant(),
                        phase(),
                        lags.size() < readerGroup.size()
                                ? lagAtStart
                                : lags.values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum());
    }

    @Override
    public void close() {
        stores.close();
    }

    /** Not where the fault that stopped the job may yet be met again, if that would make it try for ever. */
    private boolean hasRecovered() {
        return sinceStart.hasPassed(StreamOptions.CHECKPOINT_INTERVAL)
                && (endedEpoch == 0 || context.policy().maxOutage() == null);
    }

    private void handle(SourceReaderGroup.Notification signal) {
        committer.handle(signal);
        if (!(signal instanceof SourceReaderGroup.FromReader reported)) {
            return;
        }
        ReaderEvent event = reported.event();
        if (event instanceof ReaderEvent.FileRead read) {
            UnreadHistory.Split part = requireNonNull(splitsByReader.remove(reported.reader()));
            if (read.failure() == null) {
                unread.markRead(part);
            } else {
                unread.markFailed(part, new OutageException(read.failure()));
            }
        } else if (event instanceof ReaderEvent.CaughtUp) {
            caughtUpReaders++;
        } else if (event instanceof ReaderEvent.Lag lag) {
            lags.put(reported.reader(), lag.records());
            kafkaProblems.put(reported.reader(), lag.problems());
            context.reportProblems(
                    StreamMetrics.Store.KAFKA,
                    kafkaProblems.values().stream().flatMap(List::stream).toList());
        } else if (event instanceof ReaderEvent.AtBarrier at && at.historyOffsets() != null) {
            lags.put(reported.reader(), at.lag());
        } else if (event instanceof ReaderEvent.KafkaFailed failed) {
            halt(failed.exception());
        }
    }

    private void checkStores() {
        if (sinceStoresSeen.restartIfPassed(StreamOptions.STORE_CHECK_INTERVAL)) {
            host.folder().holdLease();
            stores.serving().checkIntact();
            context.reportProblems(StreamMetrics.Store.REDIS, stores.serving().problems());
            CatalogStamp inUse = host.folder().catalog().stamp();
            if (!inUse.equals(stamp)) {
                throw new CatalogChangedException(inUse);
            }
        }
        if (!unread.isEmpty()) {
            return;
        }
        if (sinceRedisSeen.restartIfPassed(REDIS_CHECK_INTERVAL)) {
            checkRedis();
        }
        if (endedEpoch > 0
                && unread.isEmpty()
                && !context.policy().untilCaughtUp()
                && sinceHistorySeen.restartIfPassed(StreamOptions.HISTORY_SCAN_INTERVAL)) {
            stores.serving().recordHistory(unread.lookForRecentFiles());
            context.reportProblems(StreamMetrics.Store.HISTORY, host.folder().problems());
            epoch += unread.isEmpty() ? 0 : 1;
        }
    }

    private void checkRedis() {
        String batchJob = stores.serving().readBatchJobToken();
        if (!batchJob.equals(committer.fence().batchJobToken())) {
            // The job listed history before it left its token, so this listing has all that it may publish.
            unread.lookForFiles();
            committer.advanceFence(new CommitMarker.EpochFence(++epoch, batchJob));
        } else if (publishedEpoch < endedEpoch
                && stores.serving().allSubtasksHavePublished(PublishingOperatorKind.namesIn(spec), endedEpoch)) {
            publishedEpoch = endedEpoch;
            readerGroup.markRedisComplete();
            host.outages().resume();
        }
    }

    private void sendCommands() {
        if (host.isStopRequested() || (context.policy().untilCaughtUp() && publishedEpoch == epoch)) {
            halt(null);
            return;
        }
        FlushPriority priority = endedEpoch == 0 && committer.needsFullRepublish()
                ? FlushPriority.WITH_REPUBLISH
                : FlushPriority.DEFERRED;
        for (int reader = 0; reader < readerGroup.size(); reader++) {
            UnreadHistory.Split part =
                    splitsByReader.containsKey(reader) ? null : unread.next().orElse(null);
            if (part != null) {
                splitsByReader.put(reader, part);
                readerGroup.send(reader, new ReaderCommand.ReadFile(part.opener(), part.name(), priority));
            }
        }
        if (unread.isEmpty() && !reading) {
            reading = true;
            readerGroup.sendToAll(new ReaderCommand.ReadTopics(
                    committer.historyOffsets(),
                    !readerGroup.restored().readingTopics(),
                    recovery.acceptsLoss(),
                    priority));
        } else if (unread.isEmpty() && caughtUpReaders == readerGroup.size() && endedEpoch < epoch) {
            endedEpoch = epoch;
            readerGroup.sendToAll(new ReaderCommand.EndEpoch(epoch));
        }
    }

    /** What has been read is committed before the job ends, or fails for the reason given. */
    private void halt(@Nullable OpenrecException reason) {
        if (!halted) {
            halted = true;
            failure = reason;
            readerGroup.sendToAll(new ReaderCommand.Halt());
            host.requestCheckpoint();
        }
    }

    private void finish() {
        if (failure != null) {
            throw failure;
        }
        finished = true;
        host.outages().resume();
        if (!host.finish(endedEpoch == epoch
                && stores.serving().allSubtasksHavePublished(PublishingOperatorKind.namesIn(spec), epoch))) {
            readerGroup.sendToAll(new ReaderCommand.Finish());
        }
    }

    private StreamMetrics.Phase phase() {
        if (!unread.isEmpty()) {
            return StreamMetrics.Phase.LOADING_HISTORY;
        }
        if (endedEpoch == 0) {
            return StreamMetrics.Phase.CATCHING_UP;
        }
        return publishedEpoch == 0 && committer.needsFullRepublish()
                ? StreamMetrics.Phase.REPUBLISHING
                : StreamMetrics.Phase.RUNNING;
    }
}
