package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The features of one kind of entity, and the aggregates that computing them requires.
 *
 * @param windows every window that a formula reads, shortest first
 * @param facets every facet whose weights must be kept
 * @param actions every action that a feature filters on
 * @param measures sorted by key, so that reordering the features does not change the stored state
 */
public record EntityKindFeatures(
        List<Feature.Numeric> numeric,
        List<Feature.Preferred> preferred,
        List<Duration> windows,
        List<PreferenceAttribute> facets,
        Set<String> actions,
        List<NonAdditiveMeasure> measures)
        implements Serializable {

    public static EntityKindFeatures of(List<Feature> features) {
        List<Feature.Numeric> numeric = only(Feature.Numeric.class, features);
        List<Feature.Preferred> preferred = only(Feature.Preferred.class, features);
        List<Duration> windows = numeric.stream()
                .flatMap(feature -> feature.windows().stream())
                .distinct()
                .sorted()
                .toList();
        List<PreferenceAttribute> facets =
                preferred.stream().map(Feature.Preferred::facet).distinct().toList();
        List<Formula> formulas = numeric.stream().map(Feature.Numeric::formula).toList();
        List<NonAdditiveMeasure> measures = only(NonAdditiveMeasure.class, formulas).stream()
                .distinct()
                .sorted(Comparator.comparing(NonAdditiveMeasure::key))
                .toList();
        Set<String> actions = features.stream().flatMap(Feature::actions).collect(Collectors.toUnmodifiableSet());
        return new EntityKindFeatures(numeric, preferred, windows, facets, actions, measures);
    }

    /** Returns the event's action if some feature filters on it, and "" otherwise. */
    public String filteredActionOf(Event event) {
        return event.action() != null && actions.contains(event.action()) ? event.action() : "";
    }

    /** Returns the largest number of top names that any preference feature lists. */
    public int preferredNameLimit() {
        int most = 0;
        for (Feature.Preferred feature : preferred) {
            most = Math.max(most, feature.limit());
        }
        return most;
    }

    /** Returns all features in the order in which a snapshot lists them. */
    public List<Feature> all() {
        return Stream.<Feature>concat(numeric.stream(), preferred.stream()).toList();
    }

    private static <T> List<T> only(Class<T> type, List<?> all) {
        return all.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
