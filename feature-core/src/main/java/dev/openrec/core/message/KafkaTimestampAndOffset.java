package dev.openrec.core.message;

/**
 * The position in Kafka at which a message without an {@code occurredAt} arrived. Positions order such messages: a
 * later record of a partition has a greater position.
 *
 * @param timestampMillis the greatest timestamp in the partition up to this record; 0 if there is none
 */
public record KafkaTimestampAndOffset(long timestampMillis, long offset)
        implements Comparable<KafkaTimestampAndOffset> {
    /** The lowest position. It is used for a message that has an {@code occurredAt} or did not come from Kafka. */
    public static final KafkaTimestampAndOffset NONE = new KafkaTimestampAndOffset(0, 0);

    public boolean isNone() {
        return timestampMillis == 0 && offset == 0;
    }

    @Override
    public int compareTo(KafkaTimestampAndOffset other) {
        int byTimestamp = Long.compare(timestampMillis, other.timestampMillis);
        return byTimestamp != 0 ? byTimestamp : Long.compare(offset, other.offset);
    }
}
