package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a numeric feature is computed, as data. Over no events, and over a zero divisor, every formula gives 0. */
public sealed interface Formula extends Serializable {
    double valueIn(Summary summary);

    /** The aggregates that this formula is built from. */
    default Stream<Aggregate> aggregates() {
        return Stream.empty();
    }

    enum Operator {
        COUNT,
        VALUE_SUM,
        VALUE_MEAN,
        PRICE_MEAN,
        PRICE_STD
    }

    /**
     * An operator over some of the events.
     *
     * @param action null for every action
     * @param window null for the entity's lifetime
     */
    record Aggregate(
            Operator operator,
            @Nullable String action,
            @Nullable Duration window) implements Formula {
        public Aggregate of(String onlyAction) {
            return new Aggregate(operator, onlyAction, window);
        }

        public Aggregate within(Duration lastSpan) {
            return new Aggregate(operator, action, lastSpan);
        }

        @Override
        public double valueIn(Summary summary) {
            Tallies tallies = window == null
                    ? summary.lifetime().tallies()
                    : requireNonNull(summary.windows().get(window));
            Tally tally = action == null ? tallies.total() : tallies.of(action);
            return switch (operator) {
                case COUNT -> (double) tally.count();
                case VALUE_SUM -> tally.valueSum().doubleValue();
                case VALUE_MEAN -> tally.valueMean();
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
        public double valueIn(Summary summary) {
            double divisor = denominator.valueIn(summary);
            if (divisor == 0) {
                return 0;
            }
            // A tiny price can overflow the quotient, and JSON has no infinity.
            return Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, numerator.valueIn(summary) / divisor));
        }

        @Override
        public Stream<Aggregate> aggregates() {
            return Stream.concat(numerator.aggregates(), denominator.aggregates());
        }
    }

    record Sum(Formula first, Formula second) implements Formula {
        @Override
        public double valueIn(Summary summary) {
            return first.valueIn(summary) + second.valueIn(summary);
        }

        @Override
        public Stream<Aggregate> aggregates() {
            return Stream.concat(first.aggregates(), second.aggregates());
        }
    }

    record Distinct(Dimension dimension) implements Formula {
        @Override
        public double valueIn(Summary summary) {
            return summary.lifetime().distinct().getOrDefault(dimension, 0L).doubleValue();
        }
    }

    enum Time implements Formula {
        FIRST,
        LAST,
        SINCE_LAST;

        @Override
        public double valueIn(Summary summary) {
            Lifetime lifetime = summary.lifetime();
            return (double)
                    switch (this) {
                        case FIRST -> lifetime.firstTime();
                        case LAST -> lifetime.lastTime();
                        case SINCE_LAST -> lifetime.tallies().isEmpty() ? 0 : summary.asOfTime() - lifetime.lastTime();
                    };
        }
    }
}
