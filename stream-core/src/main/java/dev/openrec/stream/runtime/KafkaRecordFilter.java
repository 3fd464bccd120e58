package dev.openrec.stream.runtime;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.ErasedIdSearch;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.OffsetTrackingConsumer.ConsumedRecord;
import dev.openrec.stream.kafka.TopicConsumer.TopicRecord;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Decides for every engine which polled records to process, and counts the late ones and those that it drops. */
public final class KafkaRecordFilter {
    private final StreamContext context;
    private final Exclusions exclusions;
    private final Map<KafkaPartition, Long> newestEventTimes = new HashMap<>();
    private long newestExpiredEvent;

    public KafkaRecordFilter(StreamContext context, Exclusions exclusions) {
        this.context = context;
        this.exclusions = exclusions;
    }

    /**
     * Returns whether the engine must apply a valid message. An event that is more than {@link
     * StreamOptions#maxOutOfOrderness} older than the newest of its partition is counted as late, but is still applied.
     */
    public boolean accept(ConsumedRecord consumed, Message message, Instant now) {
        if (consumed.isLeftToHistory(message)) {
            return false;
        }
        RejectionException.Reason excluded = exclusions.reasonFor(message.mutation());
        if (excluded == RejectionException.Reason.EXPIRED && message.mutation() instanceof Mutation.OfEvent expired) {
            newestExpiredEvent = Math.max(newestExpiredEvent, expired.event().time());
        }
        if (excluded != null) {
            countDropped(excluded == RejectionException.Reason.ERASED ? Counter.ERASED : Counter.EXPIRED, consumed);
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

    /** See {@link StreamOffsetCheckpoint#newestExpiredEvent}. */
    public long newestExpiredEvent() {
        return newestExpiredEvent;
    }

    /** Counts a record for which its mapping gives no message. */
    public void countFiltered(ConsumedRecord consumed) {
        countDropped(Counter.FILTERED, consumed);
    }

    /** Returns the rejected record to store, unless the data folder has it or it is from an erased user. Logs the first of each reason. */
    public Optional<RejectedRecord> reject(ConsumedRecord consumed, RejectionException rejection) {
        if (consumed.alreadyInFolder()) {
            return Optional.empty();
        }
        TopicRecord record = consumed.record();
        RejectedRecord rejected = record.rejectedFor(rejection);
        if (rejected.erasedAtMillis(new ErasedIdSearch(exclusions.erased())) >= record.timestampMillis()) {
            countDropped(Counter.ERASED, consumed);
            return Optional.empty();
        }
        KafkaPartition partition = record.partition();
        if (context.metrics().countRejected(record, rejection)) {
            context.progress()
                    .warn("Rejected " + partition + " offset " + record.offset() + " as " + rejection.reason() + ": "
                            + rejection.detail() + ". More of this kind are only counted.");
        }
        return Optional.of(rejected);
    }

    private void countDropped(Counter counter, ConsumedRecord consumed) {
        context.metrics().add(counter, consumed.alreadyInFolder() ? 0 : 1);
    }
}
