package dev.openrec.stream.kafka;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.KafkaMessageDecoder;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.folder.RejectedRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user, item and event topics. After any failure, a new instance is needed. */
public interface TopicClient extends AutoCloseable {
    /**
     * What a partition holds.
     *
     * @param start its first offset
     * @param end its last stable offset: reading stops there while a transaction is open
     * @param highWatermark the offset after its last record, committed or not
     * @param leaderEpoch the current one; null if the broker has none
     * @param compactsEvents whether it belongs to the event topic, and Kafka keeps only the last record of each key there
     */
    record OffsetRange(
            KafkaPartition partition,
            String topicId,
            long start,
            long end,
            long highWatermark,
            @Nullable Integer leaderEpoch,
            boolean compactsEvents) {
        /** Whether reading can go on from there. */
        boolean contains(PartitionOffset position) {
            return position.isInTopic(topicId) && start <= position.next() && position.next() <= highWatermark;
        }
    }

    /** One record. Its key and headers are not used. */
    record TopicRecord(
            KafkaPartition partition,
            long offset,
            @Nullable Integer leaderEpoch,
            EntityType type,
            long timestampMillis,
            byte @Nullable [] value) {
        /** Returns the message that history gets for this record. */
        public Message decode(Instant now) throws RejectionException {
            return KafkaMessageDecoder.decode(value, type, timestampMillis, offset, now);
        }

        public RejectedRecord asRejected(RejectionException rejection) {
            return RejectedRecord.inTopic(partition.topic(), partition.number(), offset, value, rejection, type);
        }

        TopicRecord withTimestamp(long millis) {
            return millis == timestampMillis
                    ? this
                    : new TopicRecord(partition, offset, leaderEpoch, type, millis, value);
        }
    }

    /** An offset, with the leader epoch of the record before it if that is known. */
    record EpochOffset(long offset, @Nullable Integer leaderEpoch) {
        /** A record of a later epoch has not been passed even if its offset is lower: the log was truncated in between. */
        public boolean hasPassed(long recordOffset, @Nullable Integer recordEpoch) {
            return recordOffset < offset && (leaderEpoch == null || recordEpoch == null || recordEpoch <= leaderEpoch);
        }
    }

    /** {@code nextOffsets} can move without a delivery, over transaction markers and aborted records. */
    record PollResult(List<TopicRecord> records, Map<KafkaPartition, EpochOffset> nextOffsets) {}

    /** Returns every partition as it is now. Throws {@link MissingTopicException} if the broker does not know a topic. */
    List<OffsetRange> ranges();

    /**
     * Checks positions against the broker's leader epochs. For each partition whose log was truncated below its position, it
     * returns the first offset that may hold another record than the one that was read.
     */
    Map<KafkaPartition, EpochOffset> divergences(Collection<PartitionOffset> positions);

    /** Reads from these positions from now on. */
    void assign(Collection<PartitionOffset> positions);

    /** Throws {@link OutageException} if a position is no longer in its partition. */
    PollResult poll(Duration wait);

    /** Tells the consumer group, for the sake of lag tools. Nothing is ever read back from it. */
    void commit(Collection<PartitionOffset> positions);

    @Override
    void close();
}
