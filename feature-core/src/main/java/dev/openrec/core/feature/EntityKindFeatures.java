package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The features of one kind of entity, and the aggregates that computing them requires.
 *
 * @param windows every window that a numeric feature reads, shortest first
 * @param facets every facet whose weights must be kept
 * @param actions every action that a numeric feature filters on
 * @param operators every formula that needs the state of operators
 */
public record EntityKindFeatures(
        List<Feature.Numeric> numeric,
        List<Feature.Preferred> preferred,
        List<Feature.Custom> custom,
        List<Duration> windows,
        List<PreferenceAttribute> facets,
        Set<String> actions,
        OperatorStateLayout operators)
        implements Serializable {

    public static EntityKindFeatures of(EntityKind kind, List<Feature> features) {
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
        List<Feature.Custom> custom = only(Feature.Custom.class, features);
        List<OperatorFormula> ofOperators =
                new ArrayList<>(custom.stream().map(Feature.Custom::formula).toList());
        only(NonAdditiveMeasure.class, formulas).forEach(measure -> ofOperators.add(measure.computed()));
        if (!kind.isBuiltIn()) {
            ofOperators.addAll(List.of(OperatorFormula.EVENT_COUNT, OperatorFormula.TIME_SINCE_LAST_EVENT));
        }
        Set<String> actions = numeric.stream().flatMap(Feature::actions).collect(Collectors.toUnmodifiableSet());
        return new EntityKindFeatures(
                numeric, preferred, custom, windows, facets, actions, OperatorStateLayout.of(ofOperators.stream()));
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
        return Stream.of(numeric, preferred, custom)
                .<Feature>flatMap(List::stream)
                .toList();
    }

    public Optional<Feature> find(String name) {
        return all().stream().filter(feature -> feature.name().equals(name)).findFirst();
    }

    private static <T> List<T> only(Class<T> type, List<?> all) {
        return all.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
