package dev.openrec.core.feature;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The features of one kind of entity, and what computing them needs.
 *
 * @param windows every window that a formula reads, shortest first
 * @param facets every facet whose weights must be kept
 */
public record FeatureSet(
        List<Feature.Numeric> numeric, List<Feature.Preferred> preferred, List<Duration> windows, List<Facet> facets)
        implements Serializable {

    public static FeatureSet of(List<Feature> features) {
        List<Feature.Numeric> numeric = only(Feature.Numeric.class, features);
        List<Feature.Preferred> preferred = only(Feature.Preferred.class, features);
        List<Duration> windows = numeric.stream()
                .flatMap(feature -> feature.formula().aggregates())
                .flatMap(aggregate -> Stream.ofNullable(aggregate.window()))
                .distinct()
                .sorted()
                .toList();
        List<Facet> facets =
                preferred.stream().map(Feature.Preferred::facet).distinct().toList();
        return new FeatureSet(numeric, preferred, windows, facets);
    }

    private static <T extends Feature> List<T> only(Class<T> type, List<Feature> features) {
        return features.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
