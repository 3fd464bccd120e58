package dev.openrec.stream.kafka;

import java.io.Serializable;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * How far a partition has been read.
 *
 * @param topicId tells the topic from an earlier one of the same name
 * @param next the next offset to read
 * @param leaderEpoch that of the last record that was read, by which the broker can tell that it has truncated its log since; null if it is not known
 * @param maxTimestampMillis the greatest timestamp of the records that were read
 * @param compactionAccepted whether the user has accepted that compaction removes events from the partition
 */
public record PartitionOffset(
        KafkaPartition partition,
        String topicId,
        long next,
        @Nullable Integer leaderEpoch,
        long maxTimestampMillis,
        boolean compactionAccepted)
        implements Serializable {
    /** What a broker gives as the id of every topic if it has no topic ids, as before Kafka 2.8. */
    static final String NO_TOPIC_ID = Uuid.ZERO_UUID.toString();

    /** Creates the position at which the reading of a partition begins. */
    public PartitionOffset(KafkaPartition partition, String topicId, long next) {
        this(partition, topicId, next, null, 0, false);
    }

    /** Whether the id may be that of this position's topic. Only two real ids can show that it is not. */
    boolean isInTopic(String id) {
        return topicId.equals(id) || topicId.equals(NO_TOPIC_ID) || id.equals(NO_TOPIC_ID);
    }

    boolean hasPassed(long offset, @Nullable Integer epoch) {
        return new TopicClient.EpochOffset(next, leaderEpoch).hasPassed(offset, epoch);
    }

    boolean isAtOrPast(PartitionOffset other) {
        return isInTopic(other.topicId) && hasPassed(other.next - 1, other.leaderEpoch);
    }

    /**
     * Returns this position if it is at or past the other. Otherwise, or if the topic has been recreated, returns the other
     * position with the greater of the two timestamps.
     */
    PartitionOffset advancedTo(PartitionOffset other) {
        return isAtOrPast(other)
                ? this
                : other.movedTo(other.next, other.leaderEpoch, Math.max(maxTimestampMillis, other.maxTimestampMillis));
    }

    PartitionOffset movedTo(long offset, @Nullable Integer epoch, long timestampMillis) {
        return new PartitionOffset(partition, topicId, offset, epoch, timestampMillis, compactionAccepted);
    }

    /** Takes over what the broker now says of the topic. */
    PartitionOffset updatedFrom(TopicClient.OffsetRange range) {
        String id = range.topicId().equals(NO_TOPIC_ID) ? topicId : range.topicId();
        return new PartitionOffset(partition, id, next, leaderEpoch, maxTimestampMillis, range.compactsEvents());
    }
}
