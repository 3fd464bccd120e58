package dev.openrec.core.feature;

import dev.openrec.core.operator.TopOperator;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One named column of a snapshot. */
public sealed interface Feature extends Serializable {
    String name();

    ValueType type();

    /** Returns a formula that reads the same events and fields as this feature does. */
    OperatorFormula inputsFor(EntityKind kind);

    /** Returns the time windows that the feature reads, shortest first. */
    default List<Duration> windows() {
        return List.of();
    }

    /** Returns the actions that the feature filters on. */
    default Stream<String> actions() {
        return Stream.empty();
    }

    /** A feature from the user's file of custom features. Snapshots list it under {@code customFeatures}. */
    record Custom(String name, OperatorFormula formula) implements Feature {
        @Override
        public ValueType type() {
            return formula.type();
        }

        @Override
        public OperatorFormula inputsFor(EntityKind kind) {
            return formula;
        }

        @Override
        public List<Duration> windows() {
            return formula.aggregations().stream()
                    .flatMap(part -> Stream.ofNullable(part.window()))
                    .distinct()
                    .sorted()
                    .toList();
        }

        @Override
        public Stream<String> actions() {
            return formula.aggregations().stream().flatMap(part -> part.filter().actions());
        }
    }

    record Numeric(String name, Formula formula) implements Feature {
        @Override
        public ValueType type() {
            return ValueType.DOUBLE;
        }

        @Override
        public OperatorFormula inputsFor(EntityKind kind) {
            return OperatorFormula.of(formula.toExpression(kind), ValueType.DOUBLE);
        }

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
        @Override
        public ValueType type() {
            return ValueType.TEXT;
        }

        @Override
        public OperatorFormula inputsFor(EntityKind kind) {
            return OperatorFormula.of(
                    Expression.Aggregation.of(new TopOperator(limit), "top", facet.field()), ValueType.TEXT_LIST);
        }

        public String valueIn(FormulaInputs inputs) {
            List<PreferenceAttribute.Weight> candidates =
                    inputs.lifetime().weights().getOrDefault(facet, List.of());
            return PreferenceAttribute.Weight.heaviest(candidates.iterator(), limit).stream()
                    .map(PreferenceAttribute.Weight::name)
                    .collect(Collectors.joining(","));
        }
    }
}
