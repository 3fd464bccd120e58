package dev.openrec.core.compact;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.core.compact.PublishedFeature.TimeDependence;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.ResultTimeline;
import dev.openrec.core.feature.TalliesByAction;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The features in a snapshot's JSON, which any program may have written. A reader uses them if the compact snapshot is missing
 * or has expired, and sums the time buckets to age the windows. Fields that a writer omits get defaults.
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record SnapshotJsonFeatures(
        long asOfTime,
        @Nullable Long exactUntil,
        int catalogVersion,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String catalogSha256,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String customFeaturesSha256,

        @JsonSetter(nulls = Nulls.FAIL, contentNulls = Nulls.SKIP)
        Map<String, Double> features,

        @JsonSetter(nulls = Nulls.AS_EMPTY, contentNulls = Nulls.SKIP)
        Map<String, String> stringFeatures,

        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, @Nullable Object> customFeatures,
        @JsonSetter(contentNulls = Nulls.SKIP) @Nullable Map<Long, Map<String, BigDecimal>> recentEventStats) {

    public long definitionsId() {
        return PublishedDefinitions.idOf(new CatalogStamp(catalogVersion, catalogSha256, customFeaturesSha256));
    }

    public ValuesAtTime valuesAt(long clock, CompactLayout layout) {
        ValuesAtTime values = new ValuesAtTime(Math.max(clock, asOfTime), layout);
        Map<String, @Nullable Object> stored = new HashMap<>(customFeatures);
        stored.putAll(features);
        stored.putAll(stringFeatures);
        OptionalLong lastTime = lastTime();
        for (int i = 0; i < layout.features.size(); i++) {
            PublishedFeature feature = layout.features.get(i);
            if (!stored.containsKey(feature.name())) {
                values.set(i, null, ValuesAtTime.NO_VALUE);
            } else if (feature.timeDependence() == TimeDependence.RECENCY && lastTime.isPresent()) {
                values.setRecency(i, lastTime.getAsLong());
            } else {
                boolean isConstant = feature.timeDependence() == TimeDependence.NONE
                        || (lastTime.isPresent() && hasEmptyWindows(feature, lastTime.getAsLong()));
                values.set(i, stored.get(feature.name()), isConstant ? ResultTimeline.FOREVER : asOfTime);
            }
        }
        windowsAt(values.time(), layout).ifPresent(windows -> values.updateFromBuckets(windows, layout));
        return values;
    }

    /** Sums the buckets. Returns empty if there are none, or if they are tiles that have expired. */
    public Optional<WindowTallies> windowsAt(long time, CompactLayout layout) {
        long bucketsExactUntil = requireNonNullElse(exactUntil, ResultTimeline.FOREVER);
        if (recentEventStats == null || time > bucketsExactUntil) {
            return Optional.empty();
        }
        WindowAccumulator windows = new WindowAccumulator(layout, time);
        new TreeMap<>(recentEventStats)
                .descendingMap()
                .forEach((second, bucket) -> windows.add(second, second, talliesIn(bucket, layout)));
        return Optional.of(windows.encode(lastTime().orElse(asOfTime), bucketsExactUntil));
    }

    /** Returns -1 for an entity without events, and empty if the snapshot does not say. */
    private OptionalLong lastTime() {
        Double count = features.get("event_count");
        Double lastTime = features.get("event_last_time");
        return count == null || lastTime == null
                ? OptionalLong.empty()
                : OptionalLong.of(count == 0 ? -1 : lastTime.longValue());
    }

    private boolean hasEmptyWindows(PublishedFeature feature, long lastTime) {
        return !feature.aggregates().isEmpty()
                && feature.aggregates().stream().allMatch(part -> lastTime < asOfTime - part.windowSeconds());
    }

    /** A bucket has only one value sum, so the first action that has events gets all of it. */
    private static TalliesByAction talliesIn(Map<String, BigDecimal> bucket, CompactLayout layout) {
        TalliesByAction tallies = new TalliesByAction();
        BigDecimal valueSum = entry(bucket, "value_sum");
        long others = entry(bucket, "count").longValue();
        for (String action : layout.actions.subList(1, layout.actions.size())) {
            long count = entry(bucket, "count:" + action).longValue();
            if (count > 0) {
                tallies.add(
                        action,
                        new EventCountAndSums(
                                count,
                                valueSum,
                                entry(bucket, "price_count:" + action).longValue(),
                                entry(bucket, "price_sum:" + action),
                                BigDecimal.ZERO));
                valueSum = BigDecimal.ZERO;
                others -= count;
            }
        }
        if (others > 0) {
            tallies.add("", new EventCountAndSums(others, valueSum, 0, BigDecimal.ZERO, BigDecimal.ZERO));
        }
        return tallies;
    }

    private static BigDecimal entry(Map<String, BigDecimal> bucket, String name) {
        return requireNonNullElse(bucket.get(name), BigDecimal.ZERO);
    }
}
