package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The values of one entity's {@link OperatorFormula}s at one time. */
public interface OperatorValues {
    /** The values of an entity whose features use no operator. */
    OperatorValues NONE = (formula, limits) -> {
        throw new IllegalArgumentException("The entity has no state for " + formula.text());
    };

    /** Returns the results from the time of these values on. The formula must be one of the entity's. */
    ResultTimeline timelineOf(OperatorFormula formula, Lookahead.Limits limits);

    /** Returns a value of the formula's {@link ValueType}. */
    default @Nullable Object valueOf(OperatorFormula formula) {
        return timelineOf(formula, Lookahead.Limits.NONE).firstValue();
    }

    /** Returns the number of a custom entity's events. */
    default long eventCount() {
        return ((Double) requireNonNull(valueOf(OperatorFormula.EVENT_COUNT))).longValue();
    }
}
