package dev.openrec.history.daily;

import java.io.Serializable;
import java.util.Map;

/**
 * Lies in a day's partition, and says what that was made from.
 *
 * @param files the size of each of its Parquet files, by name
 */
public record DailyPartitionManifest(
        int format,
        int catalogVersion,
        String catalogSha256,
        EventChecksum events,
        long rows,
        Map<String, Long> files) {
    public static final int FORMAT = 1;
    static final String FILE = "_openrec.json";

    /**
     * Tells one set of live events from another, however history's files are arranged.
     *
     * @param digests the exclusive or of their messages' digests
     */
    public record EventChecksum(long count, long digests) implements Serializable {
        public static final EventChecksum NONE = new EventChecksum(0, 0);

        public EventChecksum plus(EventChecksum other) {
            return new EventChecksum(count + other.count, digests ^ other.digests);
        }
    }
}
