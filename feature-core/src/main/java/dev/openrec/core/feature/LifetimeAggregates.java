package dev.openrec.core.feature;

import java.util.List;
import java.util.Map;

/**
 * What formulas know about all of an entity's counted events.
 *
 * @param firstTime 0 if there are none; so is {@code lastTime}
 * @param weights for each facet that the entity's features use, at least its {@linkplain FeatureSet#preferredNameLimit heaviest names}, in any order
 * @param measures those that the entity's features use
 */
public record LifetimeAggregates(
        TalliesByAction tallies,
        long firstTime,
        long lastTime,
        Map<DistinctCountDimension, Long> distinct,
        Map<PreferenceFacet, List<PreferenceFacet.Weight>> weights,
        Map<NonAdditiveMeasure, Double> measures) {}
