package dev.openrec.core.snapshot;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.core.message.EpochTime;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A parsed snapshot for display, without the large {@code recentEventStats}. Fields that other writers omit get
 * defaults.
 */
public record SnapshotForDisplay(
        @JsonSetter(nulls = Nulls.AS_EMPTY) String entityType,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String entityId,
        long asOfTime,
        long sourceWatermark,
        @Nullable Long exactUntil,
        int catalogVersion,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String catalogSha256,

        @JsonSetter(nulls = Nulls.FAIL, contentNulls = Nulls.SKIP)
        Map<String, Double> features,

        @JsonSetter(nulls = Nulls.AS_EMPTY, contentNulls = Nulls.SKIP)
        Map<String, String> stringFeatures,

        @JsonSetter(nulls = Nulls.AS_EMPTY, contentNulls = Nulls.SKIP)
        Map<Long, Long> recentEventTimeCounts) {

    public static SnapshotForDisplay parse(byte[] json) throws IOException {
        return ParsedRedisSnapshot.JSON.readValue(json, SnapshotForDisplay.class);
    }

    /**
     * Returns the number of events in each 24 hours of the 30 days up to {@code end}, oldest first. All events of a
     * tile are attributed to the day in which the tile starts.
     */
    public long[] dailyCountsUpTo(long end) {
        long[] counts = new long[(int) SnapshotBuilder.RECENT.toDays()];
        long start = end - SnapshotBuilder.RECENT.toSeconds();
        recentEventTimeCounts.forEach((second, count) -> {
            if (start <= second && second <= end) {
                counts[(int) (Math.max(0, second - start - 1) / EpochTime.SECONDS_PER_DAY)] += count;
            }
        });
        return counts;
    }
}
