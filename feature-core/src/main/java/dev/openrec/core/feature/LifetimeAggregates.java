package dev.openrec.core.feature;

import java.util.List;
import java.util.Map;

/**
 * The aggregates over all of an entity's counted events, regardless of time window.
 *
 * @param firstTime the time of the earliest event, or 0 if there is none
 * @param lastTime the time of the latest event, or 0 if there is none
 * @param weights for each facet in use, at least the {@linkplain EntityKindFeatures#preferredNameLimit top names}, in
 *     any order
 */
public record LifetimeAggregates(
        TalliesByAction tallies,
        long firstTime,
        long lastTime,
        Map<DistinctCountDimension, Long> distinct,
        Map<PreferenceAttribute, List<PreferenceAttribute.Weight>> weights) {
    /** Stands in where no formula reads a lifetime aggregate. Its tallies must not be changed. */
    public static final LifetimeAggregates NONE =
            new LifetimeAggregates(new TalliesByAction(), 0, 0, Map.of(), Map.of());
}
