package dev.openrec.core.feature;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One named column of a snapshot. */
public sealed interface Feature extends Serializable {
    String name();

    /** Returns the time windows that the feature reads, shortest first. */
    default List<Duration> windows() {
        return List.of();
    }

    /** Returns the actions that the feature filters on. */
    default Stream<String> actions() {
        return Stream.empty();
    }

    record Numeric(String name, Formula formula) implements Feature {
        @Override
        public Stream<String> actions() {
            return (formula instanceof NonAdditiveMeasure measure
                            ? Stream.of(measure.actions())
                            : formula.aggregates().map(Formula.Aggregate::actions))
                    .flatMap(actions -> actions.names().stream());
        }

        @Override
        public List<Duration> windows() {
            return formula.aggregates()
                    .flatMap(aggregate -> Stream.ofNullable(aggregate.window()))
                    .distinct()
                    .sorted()
                    .toList();
        }
    }

    /** A text feature that lists the entity's top categories or subcategories by weight, joined by commas. */
    record Preferred(String name, PreferenceAttribute facet, int limit) implements Feature {
        public String valueIn(FormulaInputs inputs) {
            List<PreferenceAttribute.Weight> candidates =
                    inputs.lifetime().weights().getOrDefault(facet, List.of());
            return PreferenceAttribute.Weight.heaviest(candidates.iterator(), limit).stream()
                    .map(PreferenceAttribute.Weight::name)
                    .collect(Collectors.joining(","));
        }
    }
}
