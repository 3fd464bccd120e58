package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.DecimalMark;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Event;
import dev.openrec.core.operator.Operator;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a custom feature computes for an entity, or for one group of the entity's events. */
public sealed interface Expression extends Serializable {
    /** Returns the aggregations in this expression, from left to right. */
    Stream<Aggregation> aggregations();

    /** Returns this expression with each of its aggregations replaced. */
    Expression map(UnaryOperator<Aggregation> replacement);

    /**
     * An operator over the events that pass a filter and lie in a window.
     *
     * @param call the operator's name and parameters, such as {@code percentile[90]}. It identifies the operator.
     * @param field the field that the operator reads, or null. An event without that field is left out.
     * @param identity the field with the event's identity, if the operator orders events
     * @param window null for the entity's lifetime
     */
    record Aggregation(
            Operator operator,
            String call,
            @Nullable FeatureField field,
            @Nullable FeatureField identity,
            EventFilter filter,
            @Nullable Duration window)
            implements Expression {
        /** Returns an aggregation of all of an entity's events. */
        public static Aggregation of(Operator operator, String call, @Nullable FeatureField field) {
            return new Aggregation(operator, call, field, null, EventFilter.ALL, null);
        }

        public Aggregation where(EventFilter more) {
            return new Aggregation(operator, call, field, identity, filter.and(more), window);
        }

        public Aggregation within(@Nullable Duration lastSpan) {
            return new Aggregation(operator, call, field, identity, filter, lastSpan);
        }

        /** Returns the time of the earliest event that counts. A window includes both of its ends. */
        public long windowStart(long asOfTime) {
            return window == null ? 0 : asOfTime - window.toSeconds();
        }

        /** Returns null if the event is left out, whatever its time. */
        public Operator.@Nullable Input inputOf(Event event) {
            if (!filter.matches(event)) {
                return null;
            }
            String value = field == null ? "" : field.textIn(event);
            if (value != null && field != null && operator.readsNumbers() && !field.isNumber()) {
                BigDecimal number = DecimalText.amount(value);
                if (number == null) {
                    number = DecimalText.amount(DecimalMark.toPlainDecimalWithEither(value));
                }
                value = number == null ? null : DecimalText.plain(number);
            }
            return value == null
                    ? null
                    : new Operator.Input(
                            event.time(), value, identity == null ? "" : requireNonNull(identity.textIn(event)));
        }

        @Override
        public Stream<Aggregation> aggregations() {
            return Stream.of(this);
        }

        @Override
        public Expression map(UnaryOperator<Aggregation> replacement) {
            return replacement.apply(this);
        }

        @Override
        public String toString() {
            return call + "(" + (field == null ? "events" : field.label())
                    + (filter.conditions().isEmpty() ? "" : " where " + filter)
                    + (window == null ? "" : ", " + WindowText.of(window)) + ")";
        }
    }

    /** The quotient of two numbers. It is null if one of them is null, or if the denominator is 0. */
    record Quotient(Expression numerator, Expression denominator) implements Expression {
        @Override
        public Stream<Aggregation> aggregations() {
            return Stream.concat(numerator.aggregations(), denominator.aggregations());
        }

        @Override
        public Expression map(UnaryOperator<Aggregation> replacement) {
            return new Quotient(numerator.map(replacement), denominator.map(replacement));
        }

        @Override
        public String toString() {
            return numerator + " / " + (denominator instanceof Quotient ? "(" + denominator + ")" : denominator);
        }
    }
}
