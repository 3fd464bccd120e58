package dev.openrec.core.message;

import java.util.List;

/**
 * Orders the mutations of one identity; the greatest version wins. The order is total, so the order of arrival never
 * matters.
 *
 * @param occurredAt epoch milliseconds; 0 if the message has none
 * @param businessTime the entity's own time in epoch seconds; 0 if it has none
 * @param digest the first 64 bits of the message's MD5, unsigned. It is small enough to keep for every event, and Hive
 *     and Spark SQL can compute it too.
 */
public record MutationVersion(
        long occurredAt, boolean deleted, KafkaTimestampAndOffset position, long businessTime, long digest)
        implements Comparable<MutationVersion> {
    /** The criteria by which versions are compared, in order of priority. */
    public enum Criterion {
        OCCURRED_AT,
        DELETED,
        KAFKA_POSITION,
        BUSINESS_TIME,
        DIGEST;

        private static final List<Criterion> IN_ORDER = List.of(values());

        private int compare(MutationVersion first, MutationVersion second) {
            return switch (this) {
                case OCCURRED_AT -> Long.compare(first.occurredAt, second.occurredAt);
                case DELETED -> Boolean.compare(first.deleted, second.deleted);
                case KAFKA_POSITION -> first.position.compareTo(second.position);
                case BUSINESS_TIME -> Long.compare(first.businessTime, second.businessTime);
                case DIGEST -> Long.compareUnsigned(first.digest, second.digest);
            };
        }
    }

    /**
     * Returns the epoch millisecond at which the mutation became known, from which training samples may see it. That is
     * its {@code occurredAt}, or else its Kafka timestamp, or else its business time.
     */
    public long knownAtMillis() {
        if (occurredAt != 0) {
            return occurredAt;
        }
        return position.timestampMillis() != 0 ? position.timestampMillis() : businessTime * 1000;
    }

    /**
     * Returns the epoch millisecond at which the message was made: its {@code occurredAt}, unless that is only a version
     * number, or else its Kafka timestamp. Returns 0 if it has neither.
     */
    public long madeAtMillis() {
        return occurredAt >= EpochTime.OCCURRED_AT_SECONDS_FROM ? occurredAt : position.timestampMillis();
    }

    /** Returns the first criterion on which the versions differ, or {@code DIGEST} if they are equal. */
    public Criterion decidingCriterion(MutationVersion other) {
        for (Criterion criterion : Criterion.IN_ORDER) {
            if (criterion.compare(this, other) != 0) {
                return criterion;
            }
        }
        return Criterion.DIGEST;
    }

    public boolean supersedes(MutationVersion other) {
        return compareTo(other) > 0;
    }

    /** Whether both versions are upserts that differ only in their digests, so that the winner is arbitrary. */
    public boolean tiesWith(MutationVersion other) {
        return !deleted && digest != other.digest && decidingCriterion(other) == Criterion.DIGEST;
    }

    @Override
    public int compareTo(MutationVersion other) {
        return decidingCriterion(other).compare(this, other);
    }
}
