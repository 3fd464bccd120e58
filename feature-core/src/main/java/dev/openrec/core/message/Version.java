package dev.openrec.core.message;

import java.util.Comparator;

/**
 * Orders the mutations of one identity; the greatest wins. The order is total, so arrival never matters.
 *
 * @param occurredAt epoch milliseconds; 0 for a bare message
 * @param businessTime the entity's own time in epoch seconds; 0 if it has none
 * @param digest the first 64 bits of the MD5 of the message, unsigned: small enough to keep for every event, and one
 *     that Hive and Spark SQL can compute too
 */
public record Version(long occurredAt, boolean deleted, long businessTime, long digest) implements Comparable<Version> {
    private static final Comparator<Version> ORDER = Comparator.comparingLong(Version::occurredAt)
            .thenComparing(Version::deleted)
            .thenComparingLong(Version::businessTime)
            .thenComparing(Version::digest, Long::compareUnsigned);

    public boolean supersedes(Version other) {
        return compareTo(other) > 0;
    }

    /** Whether these are different upserts that only their digests set in order. */
    public boolean tiesWith(Version other) {
        return !deleted
                && !other.deleted
                && occurredAt == other.occurredAt
                && businessTime == other.businessTime
                && digest != other.digest;
    }

    @Override
    public int compareTo(Version other) {
        return ORDER.compare(this, other);
    }
}
