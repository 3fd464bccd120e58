package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.ParsedSourceRecord;
import dev.openrec.flink.source.ReaderToCoordinatorEvent.AtBarrier;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.KafkaTopicConsumer;
import dev.openrec.stream.kafka.MissingTopicException;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.OffsetTrackingConsumer.ConsumedRecord;
import dev.openrec.stream.kafka.OpenTransactionMonitor;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.KafkaRecordFilter;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.jspecify.annotations.Nullable;

/**
 * Reads and parses one subtask's Kafka partitions. When Kafka fails, the reader stops and tells the coordinator instead
 * of failing the job. The records that it has read can then still be committed, and Kafka may not have them later.
 */
final class SubtaskKafkaReader implements AutoCloseable {
    private final StreamJobConfig request;
    private final EventProjection projection;
    private final StreamContext context;
    private final SourceReaderContext subtask;

    private final OpenTransactionMonitor transactions;
    private final IntervalTimer sinceRefresh;
    private KafkaRecordFilter filter;
    private @Nullable TopicConsumer topics;
    private @Nullable OffsetTrackingConsumer consumer;
    private FlushPriority priority = FlushPriority.DEFERRED;
    private boolean caughtUp;
    private boolean failed;
    private volatile long lag;

    SubtaskKafkaReader(
            StreamJobConfig request, EventProjection projection, StreamContext context, SourceReaderContext subtask) {
        this.request = request;
        this.projection = projection;
        this.context = context;
        this.subtask = subtask;
        this.filter = new KafkaRecordFilter(context, Exclusions.NONE);
        this.transactions = new OpenTransactionMonitor(request.options().maxTransactionAge());
        this.sinceRefresh = new IntervalTimer(context.clock());
    }

    void begin(CoordinatorToReaderCommand.ReadTopics command) {
        priority = command.priority();
        List<PartitionOffset> inHistory = command.historyOffsets().stream()
                .filter(offset -> isAssigned(offset.partition()))
                .toList();
        try {
            // These exclusions are at least as new as those that the coordinator has started under.
            filter = new KafkaRecordFilter(context, new RemovalStore(request.data()).exclusions());
            topics = new KafkaTopicConsumer(request.kafka(), this::isAssigned);
            consumer = new OffsetTrackingConsumer(
                    topics,
                    command.fromEarliest() ? List.of() : inHistory,
                    inHistory,
                    command.onLoss(),
                    context.progress());
            if (request.options().untilCaughtUp()) {
                consumer.stopAtEndOffsets();
            }
        } catch (OpenrecException e) {
            fail(e);
        }
    }

    /** Has all later records published without waiting for the end of an input epoch. */
    void goLive() {
        priority = FlushPriority.LIVE;
    }

    /** Emits the records of one poll, and returns whether there were any. */
    boolean readSome(Consumer<FlinkKeyedRecord> output) {
        if (consumer == null || failed || (caughtUp && request.options().untilCaughtUp())) {
            return false;
        }
        Instant now = context.clock().instant();
        List<ConsumedRecord> records;
        try {
            if (sinceRefresh.restartIfPassed(StreamOptions.STORE_CHECK_INTERVAL)) {
                consumer.refresh();
                lag = consumer.lag();
                subtask.sendSourceEventToCoordinator(
                        new ReaderToCoordinatorEvent.Lag(lag, transactions.problemsIn(consumer.ranges(), now)));
            }
            records = consumer.poll(Duration.ZERO, now);
        } catch (OpenrecException e) {
            fail(e);
            return false;
        }
        records.forEach(record -> emit(record, now, output));
        if (!caughtUp && consumer.isCaughtUp()) {
            caughtUp = true;
            subtask.sendSourceEventToCoordinator(new ReaderToCoordinatorEvent.CaughtUp());
        }
        return !records.isEmpty();
    }

    /** May be called from any thread. */
    long lag() {
        return lag;
    }

    AtBarrier atBarrier(long checkpoint) {
        if (consumer == null) {
            return new AtBarrier(checkpoint, List.of(), null, 0, /* live= */ false, 0);
        }
        boolean live = priority == FlushPriority.LIVE;
        return new AtBarrier(
                checkpoint,
                consumer.stateOffsets(),
                consumer.historyOffsets(),
                consumer.lag(),
                live,
                filter.newestExpiredEvent());
    }

    @Override
    public void close() {
        if (topics != null) {
            topics.close();
        }
    }

    private boolean isAssigned(KafkaPartition partition) {
        long hash = (long) partition.topic().hashCode() + partition.number();
        return Math.floorMod(hash, subtask.currentParallelism()) == subtask.getIndexOfSubtask();
    }

    private void emit(ConsumedRecord consumed, Instant now, Consumer<FlinkKeyedRecord> output) {

        context.metrics().add(Counter.RECORDS, 1);
        try {
            List<Message> messages = consumed.record().decode(now);
            if (messages.isEmpty()) {
                filter.countFiltered(consumed);
            }
            for (Message message : messages) {
                if (filter.accept(consumed, message, now)) {
                    output.accept(
                            ParsedSourceRecord.encode(projection.apply(message), now, request.hbaseOutput(), priority));
                }
            }
        } catch (RejectionException rejection) {
            filter.reject(consumed, rejection).map(ParsedSourceRecord::encode).ifPresent(output);
        }
    }

    private void fail(OpenrecException e) {
        failed = true;
        // The start-up checks found every topic, so a topic that is missing now counts as an outage.
        subtask.sendSourceEventToCoordinator(ReaderToCoordinatorEvent.KafkaFailed.of(
                e instanceof MissingTopicException missing ? missing.asOutage() : e));
    }
}
