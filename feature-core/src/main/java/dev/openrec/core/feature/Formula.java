package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The expression tree of a numeric feature. A formula gives 0 if there are no events, or if its divisor is 0. */
public sealed interface Formula extends Serializable
        permits Formula.Aggregate, Formula.Ratio, Formula.Sum, Formula.Distinct, Formula.Time, NonAdditiveMeasure {
    double valueIn(FormulaInputs inputs);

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
    }

    record Ratio(Formula numerator, Formula denominator) implements Formula {
        @Override
        public double valueIn(FormulaInputs inputs) {
            double divisor = denominator.valueIn(inputs);
            if (divisor == 0) {
                return 0;
            }
            // A tiny price can overflow the quotient, and JSON has no infinity.
            return Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, numerator.valueIn(inputs) / divisor));
        }

        @Override
        public Stream<Aggregate> aggregates() {
            return Stream.concat(numerator.aggregates(), denominator.aggregates());
        }
    }

    record Sum(Formula first, Formula second) implements Formula {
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
        public double valueIn(FormulaInputs inputs) {
            return inputs.lifetime().distinct().getOrDefault(dimension, 0L).doubleValue();
        }
    }

    enum Time implements Formula {
        FIRST,
        LAST,
        SINCE_LAST;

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
