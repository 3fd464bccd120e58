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

/** A connection to the user, item and event topics. After any failure, the caller must open a new one. */
public interface TopicConsumer extends AutoCloseable {
    /**
     * The offsets that a partition currently holds.
     *
     * @param start the earliest offset
     * @param end the last stable offset, at which reading stops while a transaction is open
     * @param highWatermark the offset after the last record, whether or not its transaction is committed
     * @param leaderEpoch the current leader epoch; null if the broker reports none
     * @param compactsEvents whether the partition belongs to an event topic that uses log compaction
     */
    record OffsetRange(
            KafkaPartition partition,
            String topicId,
            long start,
            long end,
            long highWatermark,
            @Nullable Integer leaderEpoch,
            boolean compactsEvents) {
        /** Whether reading can resume at {@code offset}. */
        boolean contains(PartitionOffset offset) {
            return offset.isInTopic(topicId) && start <= offset.next() && offset.next() <= highWatermark;
        }
    }

    /** A Kafka record. {@code mapped} is null if its topic holds openrec's own messages. */
    record TopicRecord(
            KafkaPartition partition,
            long offset,
            @Nullable Integer leaderEpoch,
            EntityType type,
            long timestampMillis,
            byte @Nullable [] value,
            @Nullable MappedInput mapped) {
        /** Returns the messages that will be stored in history. There are none if a mapping filters the record. */
        public List<Message> decode(Instant now) throws RejectionException {
            return mapped == null
                    ? List.of(KafkaMessageDecoder.decode(value, type, timestampMillis, offset, now))
                    : mapped.decode(this, now);
        }

        public RejectedRecord rejectedFor(RejectionException rejection) {
            return RejectedRecord.inTopic(
                    partition.topic(),
                    partition.number(),
                    offset,
                    value,
                    mapped == null ? null : mapped.sourceOf(this).metadata(),
                    rejection,
                    type);
        }

        TopicRecord arrivedAt(long millis) {
            return millis == timestampMillis
                    ? this
                    : new TopicRecord(partition, offset, leaderEpoch, type, millis, value, mapped);
        }

        TopicRecord with(MappedInput input) {
            return new TopicRecord(partition, offset, leaderEpoch, type, timestampMillis, value, input);
        }
    }

    /** An offset, with the leader epoch of the record before it if that is known. */
    record EpochOffset(long offset, @Nullable Integer leaderEpoch) {
        /**
         * Whether the record lies before this offset. A record of a later leader epoch never does, even if its offset
         * is lower: the log was truncated and rewritten in between.
         */
        public boolean hasPassed(long recordOffset, @Nullable Integer recordEpoch) {
            return recordOffset < offset && (leaderEpoch == null || recordEpoch == null || recordEpoch <= leaderEpoch);
        }
    }

    /** {@code nextOffsets} can advance without any record, past transaction markers and aborted records. */
    record PollResult(List<TopicRecord> records, Map<KafkaPartition, EpochOffset> nextOffsets) {}

    /** Returns each partition's current range. Throws {@link MissingTopicException} if a topic is unknown. */
    List<OffsetRange> ranges();

    /**
     * Checks offsets against the broker's leader epochs. For each partition whose log was truncated below its offset,
     * returns the first offset whose record may differ from the one that was read.
     */
    Map<KafkaPartition, EpochOffset> divergences(Collection<PartitionOffset> offsets);

    /** Makes later polls read these partitions, from these offsets. */
    void assign(Collection<PartitionOffset> offsets);

    /** Throws {@link OutageException} if an assigned offset is outside its partition's range, or if a record's schema cannot be fetched. */
    PollResult poll(Duration timeout);

    /** Commits the consumer group's offsets for tools that monitor lag. The stream never reads them back. */
    void commit(Collection<PartitionOffset> offsets);

    @Override
    void close();
}
