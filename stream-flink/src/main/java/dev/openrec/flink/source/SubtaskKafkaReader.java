package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.flink.job.KeyedRecord;
import dev.openrec.flink.job.ParsedRecord;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.folder.HistoryBuffer;
import dev.openrec.stream.kafka.KafkaTopicClient;
import dev.openrec.stream.kafka.MissingTopicException;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.OpenTransactionMonitor;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.LateEventCounter;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One reader's work on the topics. When Kafka fails it halts and says so, since what it has read may be nowhere else. */
final class SubtaskKafkaReader implements AutoCloseable {
    private final StreamRequest request;
    private final StreamContext context;
    private final int reader;
    private final int readers;
    private final Consumer<ReaderEvent> coordinator;
    private final LateEventCounter lateEvents;
    private final OpenTransactionMonitor transactions;
    private final IntervalTimer sinceRefreshed;
    private @Nullable TopicClient topics;
    private @Nullable OffsetTrackingConsumer consumer;
    private FlushPriority priority = FlushPriority.DEFERRED;
    private boolean caughtUp;
    private boolean failed;
    private volatile long lag;

    SubtaskKafkaReader(
            StreamRequest request, StreamContext context, int reader, int readers, Consumer<ReaderEvent> coordinator) {
        this.request = request;
        this.context = context;
        this.reader = reader;
        this.readers = readers;
        this.coordinator = coordinator;
        this.lateEvents = new LateEventCounter(context);
        this.transactions = new OpenTransactionMonitor(request.policy().maxTransactionAge());
        this.sinceRefreshed = new IntervalTimer(context.clock());
    }

    void begin(ReaderCommand.ReadTopics order) {
        priority = order.priority();
        List<PartitionOffset> kept = SubtaskTopicClient.assignedTo(order.historyOffsets(), reader, readers);
        try {
            topics = new SubtaskTopicClient(new KafkaTopicClient(request.kafka()), reader, readers);

            consumer = new OffsetTrackingConsumer(
                    topics, order.fromEarliest() ? List.of() : kept, kept, order.acceptLoss(), context.progress());
            if (request.policy().untilCaughtUp()) {
                consumer.stopAtEndOffsets();
            }
        } catch (OpenrecException e) {
            fail(e);
        }
    }

    void goLive() {
        priority = FlushPriority.LIVE;
    }

    /** Returns whether there were any. */
    boolean readSome(Consumer<KeyedRecord> output) {
        if (consumer == null || failed || (caughtUp && request.policy().untilCaughtUp())) {
            return false;
        }
        Instant now = context.clock().instant();
        List<OffsetTrackingConsumer.ConsumedRecord> reads;
        try {
            if (sinceRefreshed.restartIfPassed(StreamOptions.STORE_CHECK_INTERVAL)) {
                consumer.refresh();
                lag = consumer.lag();
                coordinator.accept(new ReaderEvent.Lag(lag, transactions.problemsIn(consumer.ranges(), now)));
            }
            reads = consumer.poll(Duration.ZERO, now);
        } catch (OpenrecException e) {
            fail(e);
            return false;
        }

        reads.forEach(read -> emit(read, now, output));
        if (!caughtUp && consumer.isCaughtUp()) {
            caughtUp = true;
            coordinator.accept(new ReaderEvent.CaughtUp());
        }
        return !reads.isEmpty();
    }

    /** From any thread. */
    long lag() {
        return lag;
    }

    ReaderEvent atBarrier(long checkpoint) {
        return consumer == null
                ? new ReaderEvent.AtBarrier(checkpoint, List.of(), null, 0, false)
                : new ReaderEvent.AtBarrier(
                        checkpoint,
                        consumer.stateOffsets(),
                        consumer.historyOffsets(),
                        consumer.lag(),
                        priority == FlushPriority.LIVE);
    }

    @Override
    public void close() {
        if (topics != null) {
            topics.close();
        }
    }

    private void emit(OffsetTrackingConsumer.ConsumedRecord read, Instant now, Consumer<KeyedRecord> output) {
        TopicClient.TopicRecord delivery = read.record();
        context.metrics().add(StreamMetrics.Counter.RECORDS, 1);
        try {
            Message message = delivery.decode(now);
            if (read.isLeftToHistory(message)) {
                return;
            }
            lateEvents.observe(delivery.partition(), message.mutation(), now);
            output.accept(ParsedRecord.encode(message, now, request.hbase() != null, priority));
        } catch (RejectionException why) {
            if (!read.alreadyInFolder()) {
                context.countRejected(delivery, why);
                output.accept(ParsedRecord.encode(HistoryBuffer.rejected(delivery, why)));
            }
        }
    }

    private void fail(OpenrecException e) {
        failed = true;
        // The coordinator has found every topic before it lets a reader begin.
        coordinator.accept(
                ReaderEvent.KafkaFailed.of(e instanceof MissingTopicException missing ? missing.asOutage() : e));
    }
}
