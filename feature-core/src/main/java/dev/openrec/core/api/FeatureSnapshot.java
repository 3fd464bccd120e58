package dev.openrec.core.api;

import java.util.Map;

/**
 * The feature values of one user, item or session at one point in time.
 *
 * @param features the numeric features by name, in the catalog's order
 * @param stringFeatures the text features by name, such as {@code preferred_categories}
 * @param json the whole snapshot as Redis would serve it, without the {@code revision} field
 */
public record FeatureSnapshot(Map<String, Double> features, Map<String, String> stringFeatures, String json) {}
