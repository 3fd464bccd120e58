package dev.openrec.ingest.mapping;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The time range of a partition's latest deletes. It does not say which rows were deleted, so any change within the range is treated as if
 * its row had been deleted at the range's end. The components' names are part of a stored format.
 */
public record DeleteTimeRange(long fromMillis, long toMillis) implements Serializable {

    boolean contains(long millis) {
        return fromMillis <= millis && millis <= toMillis;
    }

    /** Returns the union with an earlier range if they overlap, and otherwise this range. */
    DeleteTimeRange mergedWith(@Nullable DeleteTimeRange earlier) {
        return earlier != null && fromMillis <= earlier.toMillis && earlier.fromMillis <= toMillis
                ? new DeleteTimeRange(Math.min(fromMillis, earlier.fromMillis), Math.max(toMillis, earlier.toMillis))
                : this;
    }
}
