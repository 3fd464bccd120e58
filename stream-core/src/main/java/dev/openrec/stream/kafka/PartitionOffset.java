package dev.openrec.stream.kafka;

import dev.openrec.ingest.mapping.ChangeTimestamps;
import java.io.Serializable;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * How far a partition has been read. The components' names are part of stored formats.
 *
 * @param topicId distinguishes the topic from an earlier topic of the same name
 * @param next the next offset to read
 * @param leaderEpoch the leader epoch of the last record read, which lets the broker detect a later truncation; null if
 *     it is unknown
 * @param maxTimestampMillis the greatest timestamp of the records read
 * @param compactionAccepted whether the user has accepted that Kafka's log compaction removes events from the partition
 * @param changes the timestamps of the changes that a mapping has dated; null unless it can delete
 */
public record PartitionOffset(
        KafkaPartition partition,
        String topicId,
        long next,
        @Nullable Integer leaderEpoch,
        long maxTimestampMillis,
        boolean compactionAccepted,
        @Nullable ChangeTimestamps changes)
        implements Serializable {
    /** The id that a broker reports for every topic if it has no topic ids, as before Kafka 2.8. */
    static final String NO_TOPIC_ID = Uuid.ZERO_UUID.toString();

    /** Creates the offset at which reading a partition begins. */
    public PartitionOffset(KafkaPartition partition, String topicId, long next) {
        this(partition, topicId, next, null, 0, false, null);
    }

    /** Returns false only if both topic ids are known and they differ, which means that the topic was recreated. */
    boolean isInTopic(String id) {
        return topicId.equals(id) || topicId.equals(NO_TOPIC_ID) || id.equals(NO_TOPIC_ID);
    }

    boolean hasPassed(long offset, @Nullable Integer epoch) {
        return new TopicConsumer.EpochOffset(next, leaderEpoch).hasPassed(offset, epoch);
    }

    boolean isAtOrPast(PartitionOffset other) {
        return isInTopic(other.topicId) && hasPassed(other.next - 1, other.leaderEpoch);
    }

    /**
     * Returns this offset if it is at or past {@code other}. Otherwise, or if the topic has been recreated, returns
     * {@code other} with the greater of the two timestamps.
     */
    PartitionOffset advancedTo(PartitionOffset other) {
        return isAtOrPast(other)
                ? this
                : other.movedTo(other.next, other.leaderEpoch, Math.max(maxTimestampMillis, other.maxTimestampMillis));
    }

    PartitionOffset movedTo(long offset, @Nullable Integer epoch, long timestampMillis) {
        return new PartitionOffset(partition, topicId, offset, epoch, timestampMillis, compactionAccepted, changes);
    }

    PartitionOffset withChanges(@Nullable ChangeTimestamps changed) {
        return new PartitionOffset(
                partition, topicId, next, leaderEpoch, maxTimestampMillis, compactionAccepted, changed);
    }

    /** Returns this offset with the topic id and compaction setting that the broker reports in {@code range}. */
    PartitionOffset updatedFrom(TopicConsumer.OffsetRange range) {
        String id = range.topicId().equals(NO_TOPIC_ID) ? topicId : range.topicId();
        return new PartitionOffset(
                partition, id, next, leaderEpoch, maxTimestampMillis, range.compactsEvents(), changes);
    }
}
