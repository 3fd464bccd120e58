package dev.openrec.ingest.mapping;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Dates the changes of one partition or file, so that they resolve in the order in which they were written.
 *
 * <p>A delete wins over any version with the same {@code occurredAt}. But a transaction that deletes a row and inserts it again gives both changes one time. So an insert that follows a delete is moved a millisecond past it, and the changes after it are moved as far as they need.
 */
final class ChangeOrder {
    private long lastOwnMillis;
    private long lastMillis;
    private @Nullable String lastDeletedId;

    /** Returns the {@code occurredAt} of the next change. One that is older than its predecessor keeps its time, since it may be sent again. */
    long next(long ownMillis, String id, boolean deleted) {
        long millis = ownMillis < lastOwnMillis
                ? ownMillis
                : Math.max(ownMillis, lastMillis + (lastDeletedId != null && !deleted ? 1 : 0));
        lastOwnMillis = ownMillis;
        lastMillis = millis;
        lastDeletedId = deleted ? id : null;
        return millis;
    }

    /**
     * Returns the {@code occurredAt} of a Kafka record with a null value, or nothing if the record only repeats the delete before it, as Debezium's tombstones do.
     */
    OptionalLong nextTombstone(long kafkaMillis, String id) {
        if (id.equals(lastDeletedId)) {
            return OptionalLong.empty();
        }
        lastMillis = Math.max(lastMillis, kafkaMillis);
        lastDeletedId = id;
        return OptionalLong.of(lastMillis);
    }
}
