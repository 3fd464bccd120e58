package dev.openrec.core.feature;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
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
            return (formula instanceof Measure measure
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

    /** The heaviest names of a facet, joined by commas. Equal weights are in order of name. */
    record Preferred(String name, Facet facet, int limit) implements Feature {
        public String valueIn(Summary summary) {
            return summary.lifetime().weights().getOrDefault(facet, Map.of()).entrySet().stream()
                    .sorted(Map.Entry.<String, BigDecimal>comparingByValue()
                            .reversed()
                            .thenComparing(Map.Entry.comparingByKey()))
                    .limit(limit)
                    .map(Map.Entry::getKey)
                    .collect(Collectors.joining(","));
        }
    }
}
