package dev.openrec.core.snapshot;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.EpochTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A parsed snapshot for display, without the large {@code recentEventStats}. Fields that other writers omit get
 * defaults.
 *
 * @param notCurrent the features whose values are older than {@code asOfTime}; no stored snapshot has this field
 */
public record SnapshotForDisplay(
        @JsonSetter(nulls = Nulls.AS_EMPTY) String entityType,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String entityId,
        long asOfTime,
        long sourceWatermark,
        @Nullable Long exactUntil,
        int catalogVersion,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String catalogSha256,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String customFeaturesSha256,

        @JsonSetter(nulls = Nulls.FAIL, contentNulls = Nulls.SKIP)
        Map<String, Double> features,

        @JsonSetter(nulls = Nulls.AS_EMPTY, contentNulls = Nulls.SKIP)
        Map<String, String> stringFeatures,

        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, @Nullable Object> customFeatures,

        @JsonSetter(nulls = Nulls.AS_EMPTY, contentNulls = Nulls.SKIP)
        Map<Long, Long> recentEventTimeCounts,

        @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> notCurrent) {

    public static SnapshotForDisplay parse(byte[] json) throws IOException {
        return ParsedRedisSnapshot.JSON.readValue(json, SnapshotForDisplay.class);
    }

    /** Returns a snapshot that {@link #parse} accepts, with only the wanted features. */
    public static byte[] withOnlyFeatures(byte[] json, Predicate<String> wanted) {
        try {
            JsonNode snapshot = ParsedRedisSnapshot.JSON.readTree(json);
            for (String group : ParsedRedisSnapshot.FEATURE_GROUPS) {
                snapshot.path(group).properties().removeIf(feature -> !wanted.test(feature.getKey()));
            }
            return ParsedRedisSnapshot.JSON.writeValueAsBytes(snapshot);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the value of every feature by name, in the snapshot's order. */
    public Map<String, @Nullable Object> allFeatures() {
        Map<String, @Nullable Object> all = new LinkedHashMap<>(features);
        all.putAll(stringFeatures);
        all.putAll(customFeatures);
        return all;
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
