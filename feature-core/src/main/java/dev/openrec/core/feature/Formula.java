package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.operator.MomentOperator;
import dev.openrec.core.operator.TimeDependentValue;
import java.io.Serializable;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The expression tree of a numeric feature. A formula gives 0 if there are no events, or if its divisor is 0. */
public sealed interface Formula extends Serializable
        permits Formula.Aggregate, Formula.Ratio, Formula.Sum, Formula.Distinct, Formula.Time, NonAdditiveMeasure {
    double valueIn(FormulaInputs inputs);

    /** Returns an expression of operators that reads the same events, and has the same value wherever it is not null. */
    Expression toExpression(EntityKind entity);

    /** The aggregates that this formula is built from. */
    default Stream<Aggregate> aggregates() {
        return Stream.empty();
    }

    enum Operator {
        COUNT("count", null),
        VALUE_SUM("sum", EventField.VALUE),
        VALUE_MEAN("mean", EventField.VALUE),
        PRICE_SUM("sum", EventField.PRICE),
        PRICE_MEAN("mean", EventField.PRICE),
        PRICE_STD("std", EventField.PRICE);

        private final String word;
        private final @Nullable EventField field;

        Operator(String word, @Nullable EventField field) {
            this.word = word;
            this.field = field;
        }

        public String word() {
            return word;
        }

        public @Nullable EventField field() {
            return field;
        }
    }

    /**
     * Applies an operator to the events that match an action filter and a time window.
     *
     * @param window null for the entity's lifetime
     */
    record Aggregate(
            Operator operator,
            ActionFilter actions,
            @Nullable Duration window) implements Formula {
        public Aggregate of(String onlyAction) {
            return new Aggregate(operator, ActionFilter.only(onlyAction), window);
        }

        public Aggregate within(Duration lastSpan) {
            return new Aggregate(operator, actions, lastSpan);
        }

        @Override
        public double valueIn(FormulaInputs inputs) {
            TalliesByAction tallies = window == null
                    ? inputs.lifetime().tallies()
                    : requireNonNull(inputs.windows().get(window));
            if (tallies.isEmpty()) {
                return 0;
            }
            if (operator == Operator.COUNT && actions.isAll()) {
                return (double) tallies.count();
            }
            EventCountAndSums tally = actions.tallyIn(tallies);
            return switch (operator) {
                case COUNT -> (double) tally.count();
                case VALUE_SUM -> tally.valueSum().doubleValue();
                case VALUE_MEAN -> tally.valueMean();
                case PRICE_SUM -> tally.priceSum().doubleValue();
                case PRICE_MEAN -> tally.priceMean();
                case PRICE_STD -> tally.priceDeviation();
            };
        }

        @Override
        public Stream<Aggregate> aggregates() {
            return Stream.of(this);
        }

        @Override
        public Expression.Aggregation toExpression(EntityKind entity) {
            MomentOperator moment = switch (operator) {
                case COUNT -> MomentOperator.COUNT;
                case VALUE_SUM, PRICE_SUM -> MomentOperator.SUM;
                case VALUE_MEAN, PRICE_MEAN -> MomentOperator.MEAN;
                case PRICE_STD -> MomentOperator.STDDEV;
            };
            return Expression.Aggregation.of(moment, moment.name().toLowerCase(Locale.ROOT), operator.field())
                    .where(EventFilter.of(actions))
                    .within(window);
        }
    }

    record Ratio(Formula numerator, Formula denominator) implements Formula {
        @Override
        public double valueIn(FormulaInputs inputs) {
            double divisor = denominator.valueIn(inputs);
            return divisor == 0 ? 0 : TimeDependentValue.Division.divide(numerator.valueIn(inputs), divisor);
        }

        @Override
        public Expression toExpression(EntityKind entity) {
            return new Expression.Quotient(numerator.toExpression(entity), denominator.toExpression(entity));
        }

        @Override
        public Stream<Aggregate> aggregates() {
            return Stream.concat(numerator.aggregates(), denominator.aggregates());
        }
    }

    /** The sum of two counts that differ only in their actions. */
    record Sum(Aggregate first, Aggregate second) implements Formula {
        @Override
        public Expression toExpression(EntityKind entity) {
            ActionFilter both = new ActionFilter(aggregates()
                    .flatMap(count -> count.actions.names().stream())
                    .toList());
            return new Aggregate(Operator.COUNT, both, first.window).toExpression(entity);
        }

        @Override
        public double valueIn(FormulaInputs inputs) {
            return first.valueIn(inputs) + second.valueIn(inputs);
        }

        @Override
        public Stream<Aggregate> aggregates() {
            return Stream.concat(first.aggregates(), second.aggregates());
        }
    }

    record Distinct(DistinctCountDimension dimension) implements Formula {
        @Override
        public Expression toExpression(EntityKind entity) {
            return NonAdditiveMeasure.Kind.DISTINCT_COUNT.of(dimension.fieldFor(entity));
        }

        @Override
        public double valueIn(FormulaInputs inputs) {
            return inputs.lifetime().distinct().getOrDefault(dimension, 0L).doubleValue();
        }
    }

    enum Time implements Formula {
        FIRST,
        LAST,
        SINCE_LAST;

        @Override
        public Expression toExpression(EntityKind entity) {
            return switch (this) {
                case FIRST -> NonAdditiveMeasure.Kind.MIN.of(EventField.TIME);
                case LAST -> NonAdditiveMeasure.Kind.MAX.of(EventField.TIME);
                case SINCE_LAST -> OperatorFormula.TIME_SINCE_LAST_EVENT.expression();
            };
        }

        @Override
        public double valueIn(FormulaInputs inputs) {
            LifetimeAggregates lifetime = inputs.lifetime();
            return (double)
                    switch (this) {
                        case FIRST -> lifetime.firstTime();
                        case LAST -> lifetime.lastTime();
                        case SINCE_LAST -> lifetime.tallies().isEmpty() ? 0 : inputs.asOfTime() - lifetime.lastTime();
                    };
        }
    }
}
