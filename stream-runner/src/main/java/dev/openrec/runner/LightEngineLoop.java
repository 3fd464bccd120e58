package dev.openrec.runner;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.runner.input.HistoryToStateLoader;
import dev.openrec.runner.input.ParallelParser;
import dev.openrec.runner.publish.HistoryRowWriter;
import dev.openrec.runner.publish.LightBatchingSink;
import dev.openrec.runner.publish.LightEngineFlusher;
import dev.openrec.runner.state.LightEngineState;
import dev.openrec.runner.state.MessageWithLedgerLookup;
import dev.openrec.stream.folder.HistoryWriteBuffer;
import dev.openrec.stream.folder.PendingHistoryFiles;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.OffsetTrackingConsumer.ConsumedRecord;
import dev.openrec.stream.kafka.OpenTransactionMonitor;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.listener.KafkaBacklog;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import dev.openrec.stream.metrics.StreamMetrics.Phase;
import dev.openrec.stream.metrics.StreamMetrics.Store;
import dev.openrec.stream.recovery.CheckpointCommitter;
import dev.openrec.stream.recovery.CheckpointCommitter.PendingCheckpoint;
import dev.openrec.stream.recovery.DataFolderAndRedisMonitor;
import dev.openrec.stream.recovery.OutageTracker;
import dev.openrec.stream.recovery.RecoveryPlan;
import dev.openrec.stream.recovery.RequiredState;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.KafkaRecordFilter;
import dev.openrec.stream.runtime.RestartRequiredException;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.WinnerProvenance;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The light engine's main loop for one attempt. Each step reads some input, publishes what is due, and takes a
 * checkpoint if one is due. The loop publishes nothing until it has read all of history and reached the topics' end
 * offsets, so no value in Redis is replaced with one from less input.
 */
final class LightEngineLoop implements AutoCloseable {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);
    /** A poll with this many records is nearly full, which means that the stream is behind Kafka. */
    private static final int BUSY_POLL_RECORDS = 1000;

    private final StreamContext context;
    private final StreamDataFolder folder;
    private final LightEngineState state;
    private final OffsetTrackingConsumer consumer;
    private final DataFolderAndRedisMonitor monitor;
    private final UnreadHistory unread;
    private final HistoryToStateLoader history;
    private final LightBatchingSink sink;
    private final LightEngineFlusher publisher;
    private final HistoryRowWriter oldRows;
    private final CheckpointCommitter committer;
    private final StreamListener listener;
    private final OutageTracker outages;
    private final KafkaRecordFilter filter;
    private final OpenTransactionMonitor transactions;
    private final IntervalTimer sinceCheckpoint;
    private HistoryWriteBuffer buffer = new HistoryWriteBuffer();
    private boolean resumed;
    private KafkaBacklog backlog = KafkaBacklog.NONE;

    LightEngineLoop(
            StreamContext context,
            StreamDataFolder folder,
            LightEngineState state,
            RecoveryPlan plan,
            LightBatchingSink sink,
            CheckpointCommitter committer,
            StreamListener listener,
            OutageTracker outages) {
        this.context = context;
        this.folder = folder;
        this.state = state;
        this.consumer = plan.consumer();
        this.monitor = plan.monitor();
        this.unread = plan.unread();
        this.history = new HistoryToStateLoader(context, state, unread);
        this.sink = sink;
        this.publisher = new LightEngineFlusher(state, sink, context.clock(), this::commit);
        this.oldRows = new HistoryRowWriter(state, folder, unread.listedAtStart(), sink);
        this.committer = committer;
        this.listener = listener;
        this.outages = outages;
        this.filter = new KafkaRecordFilter(context, plan.exclusions());
        this.transactions = new OpenTransactionMonitor(context.options().maxTransactionAge());
        this.sinceCheckpoint = new IntervalTimer(context.clock());
    }

    void step() {
        Instant now = context.clock().instant();
        state.setClock(now);
        checkStores();
        history.readSome(publisher::addDeferred);
        // At the start, history is read before Kafka. Once caught up, new history files are read beside it.
        if (publisher.canFlush() ? !context.options().untilCaughtUp() : unread.isEmpty()) {
            pollKafka(now);
        }
        countDueEvents();
        if (!publisher.canFlush() && consumer.isCaughtUp()) {
            publisher.open();
            listener.onCaughtUp();
            commit();
        }
        publish();
        boolean checkpointDue = isMemoryFull()
                || (sinceCheckpoint.hasPassed(context.options().checkpointInterval())
                        && !publisher.isFlushTimerRunning());
        if (checkpointDue) {
            checkpoint();
        }
        context.metrics().heartbeat(now, phase(), consumer.lag());
        // A checkpoint, or having published all input, shows that the stores work again after an outage.
        if (!resumed && (checkpointDue || isIdle())) {
            outages.resume();
            resumed = true;
        }
    }

    /** Whether everything that has been read is published. */
    boolean isIdle() {
        return publisher.isIdle() && unread.isEmpty() && listener.isIdle() && oldRows.isDone();
    }

    /** See {@link DataFolderAndRedisMonitor#requiredState}. */
    Optional<RequiredState> requiredState() {
        return monitor.requiredState();
    }

    /** Takes a checkpoint, and waits for the state to reach the disk. */
    void checkpointDurably() {
        listener.flush();
        checkpoint();
        state.awaitDurable();
    }

    @Override
    public void close() {
        try (listener;
                history;
                oldRows) {
            sink.awaitPendingWrite();
        }
    }

    private void checkStores() {
        boolean checked;
        try {
            checked = monitor.checkStoresIfDue();
        } catch (RestartRequiredException folderChanged) {
            throw checkpointBefore(folderChanged);
        }
        if (checked) {
            try {
                consumer.refresh();
            } catch (OpenrecException kafkaFailed) {
                throw checkpointBefore(kafkaFailed);
            }
            context.reportProblems(
                    Store.KAFKA,
                    transactions.problemsIn(consumer.ranges(), context.clock().instant()));
        }
        if (publisher.canFlush()) {
            monitor.scanHistoryIfDue();
        }
    }

    /** Saves the records that have been read before a failure ends the attempt, since Kafka may not have them later. */
    private OpenrecException checkpointBefore(OpenrecException failure) {
        countDueEvents();
        checkpointDurably();
        return failure;
    }

    private void pollKafka(Instant now) {
        boolean busy = !unread.isEmpty()
                || publisher.isBusy()
                || listener.isBusy()
                || (publisher.canFlush() && !oldRows.isDone());
        List<ConsumedRecord> records;
        try {
            records = consumer.poll(busy ? Duration.ZERO : POLL_TIMEOUT, now);
        } catch (OpenrecException kafkaFailed) {
            throw checkpointBefore(kafkaFailed);
        }
        List<ConsumedRecord> unapplied = ParallelParser.parseAndApply(
                records,
                state,
                consumed -> prepare(consumed, now),
                (consumed, prepared) -> applyAll(consumed, prepared, now),
                (consumed, rejection) -> filter.reject(consumed, rejection).ifPresent(buffer::add));
        context.metrics().add(Counter.RECORDS, records.size() - unapplied.size());
        if (!unapplied.isEmpty()) {
            consumer.seekBackTo(unapplied);
        }
        backlog = records.size() >= BUSY_POLL_RECORDS ? KafkaBacklog.RECORDS_WAITING : KafkaBacklog.NONE;
    }

    private List<MessageWithLedgerLookup> prepare(ConsumedRecord consumed, Instant now) throws RejectionException {
        List<MessageWithLedgerLookup> prepared = new ArrayList<>(1);
        for (Message message : consumed.record().decode(now)) {
            prepared.add(state.prepare(message, WinnerProvenance.Source.KAFKA));
        }
        return prepared;
    }

    private void applyAll(ConsumedRecord consumed, List<MessageWithLedgerLookup> messages, Instant now) {
        if (messages.isEmpty()) {
            filter.countFiltered(consumed);
        }
        messages.forEach(message -> apply(consumed, message, now));
    }

    private void apply(ConsumedRecord consumed, MessageWithLedgerLookup prepared, Instant now) {
        Message message = prepared.message();
        if (!filter.accept(consumed, message, now)) {
            return;
        }

        boolean inHistory = state.applyRecord(prepared, publisher::addLive);
        // A catch-up may start at the earliest offset, and must not append days of records to history again.
        if (!inHistory || publisher.canFlush()) {
            buffer.add(message, now);
        }
    }

    private void countDueEvents() {
        while (state.countDueEvents(publisher::addLive)) {
            if (isMemoryFull()) {
                commit();
            }
        }
    }

    private void publish() {
        listener.publishSome(backlog);
        publisher.flushDue(backlog);
        if (unread.isEmpty()) {
            publisher.continueBulkFlush();
        }
        if (!sink.isComplete() && !publisher.isRepublishing()) {
            // The full republish has recorded in the state which snapshots need a renewal. That must be durable
            // before the commit marker says "complete", since a restart would not republish again.
            checkpointDurably();
            sink.markComplete();
        }
        if (publisher.canFlush() && sink.isComplete() && unread.isEmpty()) {
            oldRows.writeSome();
        }
    }

    private void checkpoint() {
        publisher.flushAllLive();
        commit();
    }

    private boolean isMemoryFull() {
        long memoryBytes = context.options().stateSettings().memoryBytes();
        return state.isFull()
                || publisher.dirtyKeyBytes() >= memoryBytes / 2
                || buffer.rejectedBytes() >= memoryBytes / 4;
    }

    private void commit() {
        publisher.storeDirtyKeys();
        sinceCheckpoint.restart();
        PendingHistoryFiles files = folder.stage(buffer);
        // Frees the buffer's memory, which committing the state needs.
        buffer = new HistoryWriteBuffer();
        List<PartitionOffset> offsets = consumer.stateOffsets();
        committer.commit(
                new PendingCheckpoint(
                        files,
                        consumer.historyOffsets(),
                        consumer.isReading() ? offsets : List.of(),
                        consumer.lag(),
                        publisher.canFlush() ? Instant.ofEpochMilli(sink.nextWatermarkRevision()) : null,
                        filter.newestExpiredEvent()),
                () -> state.commit(offsets, sink.markerRevision()));
    }

    private Phase phase() {
        if (!unread.isEmpty()) {
            return Phase.LOADING_HISTORY;
        }
        if (!publisher.canFlush()) {
            return Phase.CATCHING_UP;
        }
        return publisher.isRepublishing() ? Phase.REPUBLISHING : Phase.RUNNING;
    }
}
