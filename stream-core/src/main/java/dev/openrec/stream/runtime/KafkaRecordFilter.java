package dev.openrec.stream.runtime;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.OffsetTrackingConsumer.ConsumedRecord;
import dev.openrec.stream.kafka.TopicConsumer.TopicRecord;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Decides for every engine which polled records to process, and counts the late, the filtered and the rejected ones. */
public final class KafkaRecordFilter {
    private final StreamContext context;
    private final Map<KafkaPartition, Long> newestEventTimes = new HashMap<>();

    public KafkaRecordFilter(StreamContext context) {
        this.context = context;
    }

    /**
     * Returns whether the engine must apply a valid message. An event that is more than {@link
     * StreamOptions#maxOutOfOrderness} older than the newest of its partition is counted as late, but is still applied.
     */
    public boolean accept(ConsumedRecord consumed, Message message, Instant now) {
        if (consumed.isLeftToHistory(message)) {
            return false;
        }
        if (message.mutation() instanceof Mutation.OfEvent mutation
                && !mutation.version().deleted()) {
            long time = mutation.event().time();
            // An event with a future time must not make the events after it late.
            long newest = newestEventTimes.merge(
                    consumed.record().partition(), Math.min(time, now.getEpochSecond()), Math::max);
            if (time < newest - context.options().maxOutOfOrderness().toSeconds()) {
                context.metrics().add(Counter.LATE_EVENTS, 1);
            }
        }
        return true;
    }

    /** Counts a record for which its mapping gives no message. */
    public void countFiltered(ConsumedRecord consumed) {
        context.metrics().add(Counter.FILTERED, consumed.alreadyInFolder() ? 0 : 1);
    }

    /** Returns the rejected record to store, unless the data folder has it. Logs the first of each reason. */
    public Optional<RejectedRecord> reject(ConsumedRecord consumed, RejectionException rejection) {
        if (consumed.alreadyInFolder()) {
            return Optional.empty();
        }
        TopicRecord record = consumed.record();
        KafkaPartition partition = record.partition();
        if (context.metrics().countRejected(record, rejection)) {
            context.progress()
                    .warn("Rejected " + partition + " offset " + record.offset() + " as " + rejection.reason() + ": "
                            + rejection.detail() + ". More of this kind are only counted.");
        }
        return Optional.of(record.rejectedFor(rejection));
    }
}
