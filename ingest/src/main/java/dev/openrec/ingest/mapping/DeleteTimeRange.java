package dev.openrec.ingest.mapping;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Summarises the latest deletes of a partition, without their rows. A change whose own time lies in this range may follow a delete of its row,
 * and that delete is dated no later than the range's end. The components' names are part of a stored format.
 */
public record DeleteTimeRange(long fromMillis, long toMillis) implements Serializable {

    boolean contains(long millis) {
        return fromMillis <= millis && millis <= toMillis;
    }

    /** Returns the union with an earlier range if they overlap, and otherwise this range. */
    DeleteTimeRange following(@Nullable DeleteTimeRange earlier) {
        return earlier != null && fromMillis <= earlier.toMillis && earlier.fromMillis <= toMillis
                ? new DeleteTimeRange(Math.min(fromMillis, earlier.fromMillis), Math.max(toMillis, earlier.toMillis))
                : this;
    }
}
