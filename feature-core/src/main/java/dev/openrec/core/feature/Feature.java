package dev.openrec.core.feature;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One named column of a snapshot. */
public sealed interface Feature extends Serializable {
    String name();

    /** Those that it reads, shortest first. */
    default List<Duration> windows() {
        return List.of();
    }

    /** Those that it singles out. */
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

    /** The heaviest names of a facet, joined by commas. */
    record Preferred(String name, PreferenceFacet facet, int limit) implements Feature {
        public String valueIn(FormulaInputs summary) {
            List<PreferenceFacet.Weight> votes = summary.lifetime().weights().getOrDefault(facet, List.of());
            return PreferenceFacet.Weight.heaviest(votes.iterator(), limit).stream()
                    .map(PreferenceFacet.Weight::name)
                    .collect(Collectors.joining(","));
        }
    }
}
