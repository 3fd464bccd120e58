package dev.openrec.runner;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.runner.input.HistoryLoader;
import dev.openrec.runner.input.ParsedInput;
import dev.openrec.runner.publish.LightBatchingSink;
import dev.openrec.runner.publish.LightPublisher;
import dev.openrec.runner.state.PreparedMessage;
import dev.openrec.runner.state.StreamState;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.folder.HistoryBuffer;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.OpenTransactionMonitor;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.LateEventCounter;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.ParallelTasks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The stream from one start to the next failure. It begins at the state's last commit, and publishes nothing until it
 * has read every history file and reached the topics' end offsets; so Redis never goes back, whoever wrote it last.
 */
final class LightEngineLoop implements AutoCloseable {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);
    /** A poll of this many is nearly full, so more are waiting. A stream that keeps up seldom gets one. */
    private static final int BUSY_POLL_RECORDS = 1000;

    private final StreamContext context;
    private final StreamDataFolder folder;
    private final StreamState state;
    private final OffsetTrackingConsumer consumer;
    private final HistoryLoader history;
    private final LightPublisher publisher;
    private final StreamListener listener;
    private final LightBatchingSink sink;
    private final LightEngineCheckpointer checkpointer;
    private final LateEventCounter lateEvents;
    private final ServingStore serving;
    private final OpenTransactionMonitor transactions;
    private final IntervalTimer sinceStoresSeen;
    private final IntervalTimer sinceHistorySeen;
    private boolean recovered;
    private boolean outdated;
    private boolean recordsWaiting;

    LightEngineLoop(
            StreamContext context,
            StreamDataFolder folder,
            StreamState state,
            OffsetTrackingConsumer consumer,
            HistoryLoader history,
            LightPublisher publisher,
            StreamListener listener,
            LightBatchingSink sink,
            ServingStore serving,
            LightEngineCheckpointer checkpointer) {
        this.serving = serving;
        this.transactions = new OpenTransactionMonitor(context.policy().maxTransactionAge());
        this.context = context;
        this.folder = folder;
        this.state = state;
        this.consumer = consumer;
        this.history = history;
        this.publisher = publisher;
        this.listener = listener;
        this.sink = sink;
        this.checkpointer = checkpointer;
        this.lateEvents = new LateEventCounter(context);
        this.sinceStoresSeen = new IntervalTimer(context.clock());
        this.sinceHistorySeen = new IntervalTimer(context.clock());
    }

    /** Does a little of whatever there is to do. */
    void step() {
        Instant now = context.clock().instant();
        state.setClock(now);
        checkStores();
        if (history.hasMore()) {
            history.readSome(publisher::addDeferred);
        }
        if (publisher.canFlush() ? !context.policy().untilCaughtUp() : !history.hasMore()) {
            boolean busy = history.hasMore() || publisher.isBusy() || listener.isBusy();
            List<OffsetTrackingConsumer.ConsumedRecord> reads =
                    fromKafka(() -> consumer.poll(busy ? Duration.ZERO : POLL_TIMEOUT, now));
            applyUntilMemoryIsFull(reads, now);
            recordsWaiting = reads.size() >= BUSY_POLL_RECORDS;
            publisher.setRecordsWaiting(recordsWaiting);
        }
        countDueEvents();
        if (!publisher.canFlush() && consumer.isCaughtUp()) {
            publisher.open();
            listener.onCaughtUp();
            commit();
        }
        publish();
        if (checkpointer.isNeededForMemory(publisher.dirtyKeyBytes())
                || (checkpointer.isDue() && !publisher.isFlushTimerRunning())) {
            beginCheckpoint();
            recovered = true;
        }
        recovered |= isIdle();
        context.metrics().heartbeat(now, phase(), consumer.lag());
    }

    /** Whether the session has got far enough to show that the stores work. */
    boolean hasRecovered() {
        return recovered;
    }

    /** Whether the data folder has been given another catalog since the session began. */
    boolean isOutdated() {
        return outdated;
    }

    /** Whether all that has been read is published. */
    boolean isIdle() {
        return publisher.isIdle() && !history.hasMore() && listener.isIdle();
    }

    void checkpoint() {
        listener.flush();
        beginCheckpoint();
        state.awaitDurable();
    }

    /** Fails if Redis has lost what it was given. */
    void checkIntact() {
        serving.checkIntact();
    }

    @Override
    public void close() {
        sink.awaitPendingWrite();
        history.close();
        listener.close();
    }

    private void checkStores() {
        if (sinceStoresSeen.restartIfPassed(StreamOptions.STORE_CHECK_INTERVAL)) {
            checkpointer.checkLease();
            outdated = !folder.catalog().stamp().equals(state.catalog().stamp());
            serving.checkIntact();
            fromKafka(() -> {
                consumer.refresh();
                return consumer;
            });
            context.reportProblems(
                    StreamMetrics.Store.KAFKA,
                    transactions.problemsIn(consumer.ranges(), context.clock().instant()));
            context.reportProblems(StreamMetrics.Store.REDIS, serving.problems());
        }
        if (publisher.canFlush()
                && !context.policy().untilCaughtUp()
                && !history.hasMore()
                && sinceHistorySeen.restartIfPassed(StreamOptions.HISTORY_SCAN_INTERVAL)) {
            serving.recordHistory(history.lookForRecentFiles());
            context.reportProblems(StreamMetrics.Store.HISTORY, folder.problems());
        }
    }

    /** When Kafka fails, what has been read is still sound, and may be nowhere else by the time Kafka is back. */
    private <T> T fromKafka(Supplier<T> call) {
        try {
            return call.get();
        } catch (OpenrecException e) {
            countDueEvents();
            checkpoint();
            throw e;
        }
    }

    private void applyUntilMemoryIsFull(List<OffsetTrackingConsumer.ConsumedRecord> reads, Instant now) {
        List<OffsetTrackingConsumer.ConsumedRecord> untaken = new ArrayList<>();
        ParallelTasks.forEachInOrder(reads, read -> parse(read, now), parsed -> {
            if (untaken.isEmpty() && !state.isOverfull()) {
                apply(parsed, now);
            } else {
                untaken.add(parsed.source());
            }
        });
        if (!untaken.isEmpty()) {
            consumer.seekBackTo(untaken);
        }
    }

    private ParsedInput<OffsetTrackingConsumer.ConsumedRecord> parse(
            OffsetTrackingConsumer.ConsumedRecord read, Instant now) {
        return ParsedInput.of(read, () -> state.prepare(read.record().decode(now), false));
    }

    private void apply(ParsedInput<OffsetTrackingConsumer.ConsumedRecord> parsed, Instant now) {
        context.metrics().add(StreamMetrics.Counter.RECORDS, 1);
        PreparedMessage record = parsed.prepared();
        if (record != null && parsed.source().isLeftToHistory(record.message())) {
            return;
        }
        if (record != null) {
            lateEvents.observe(
                    parsed.source().record().partition(), record.message().mutation(), now);
            boolean inHistory = state.applyRecord(record, publisher::addLive);
            // Reading the topics again would otherwise copy days of history.
            if (!inHistory || publisher.canFlush()) {
                checkpointer.buffer().add(record.message(), now);
            }
        } else if (!parsed.source().alreadyInFolder()) {
            reject(parsed.source().record(), requireNonNull(parsed.rejection()));
        }
    }

    private void reject(TopicClient.TopicRecord delivery, RejectionException why) {
        checkpointer.buffer().add(HistoryBuffer.rejected(delivery, why));
        context.countRejected(delivery, why);
    }

    private void countDueEvents() {
        while (state.countDueEvents(publisher::addLive)) {
            if (checkpointer.isNeededForMemory(publisher.dirtyKeyBytes())) {
                commit();
            }
        }
    }

    private void publish() {
        listener.publishSome(recordsWaiting);
        publisher.flushDue(this::commit);
        if (!history.hasMore()) {
            publisher.flushSomeBacklog(this::commit);
        }
        if (!sink.isComplete() && !publisher.isRepublishing()) {
            // Nothing would publish it all again, so the state must first know which of its tiles expire.
            checkpoint();
            sink.markComplete();
        }
    }

    /** The state may still be on its way to the disk. */
    private void beginCheckpoint() {
        publisher.flushAllLive(this::commit);
        commit();
    }

    private void commit() {
        publisher.storeDirtyKeys();
        checkpointer.checkpoint(sink, publisher.canFlush());
    }

    private StreamMetrics.Phase phase() {
        if (history.hasMore()) {
            return StreamMetrics.Phase.LOADING_HISTORY;
        }
        if (!publisher.canFlush()) {
            return StreamMetrics.Phase.CATCHING_UP;
        }
        return publisher.isRepublishing() ? StreamMetrics.Phase.REPUBLISHING : StreamMetrics.Phase.RUNNING;
    }
}
