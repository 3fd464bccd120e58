package dev.openrec.stores.daily;

import java.io.Serializable;
import java.util.Map;

/**
 * Lies in a day's partition, and says what that was made from.
 *
 * @param files the size of each of its Parquet files, by name
 */
public record PartitionNote(
        int format, int catalogVersion, String catalogSha256, EventSum events, long rows, Map<String, Long> files) {
    public static final int FORMAT = 1;
    static final String FILE = "_openrec.json";

    /**
     * Tells one set of live events from another, however history's files are arranged.
     *
     * @param digests the exclusive or of their messages' digests
     */
    public record EventSum(long count, long digests) implements Serializable {
        public static final EventSum NONE = new EventSum(0, 0);

        public EventSum plus(EventSum other) {
            return new EventSum(count + other.count, digests ^ other.digests);
        }
    }
}
