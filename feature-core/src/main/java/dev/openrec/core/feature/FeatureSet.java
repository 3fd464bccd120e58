package dev.openrec.core.feature;

import java.io.Serializable;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The features of one kind of entity, and what computing them needs.
 *
 * @param windows every window that a formula reads, shortest first
 * @param facets every facet whose weights must be kept
 * @param measures in an order that does not depend on that of the features
 */
public record FeatureSet(
        List<Feature.Numeric> numeric,
        List<Feature.Preferred> preferred,
        List<Duration> windows,
        List<Facet> facets,
        List<Measure> measures)
        implements Serializable {

    public static FeatureSet of(List<Feature> features) {
        List<Feature.Numeric> numeric = only(Feature.Numeric.class, features);
        List<Feature.Preferred> preferred = only(Feature.Preferred.class, features);
        List<Duration> windows = numeric.stream()
                .flatMap(feature -> feature.windows().stream())
                .distinct()
                .sorted()
                .toList();
        List<Facet> facets =
                preferred.stream().map(Feature.Preferred::facet).distinct().toList();
        List<Measure> measures = only(
                        Measure.class,
                        numeric.stream().map(Feature.Numeric::formula).toList())
                .stream()
                .distinct()
                .sorted(Comparator.comparing(Measure::key))
                .toList();
        return new FeatureSet(numeric, preferred, windows, facets, measures);
    }

    /** In the order of a snapshot. */
    public List<Feature> all() {
        return Stream.<Feature>concat(numeric.stream(), preferred.stream()).toList();
    }

    private static <T> List<T> only(Class<T> type, List<?> all) {
        return all.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
