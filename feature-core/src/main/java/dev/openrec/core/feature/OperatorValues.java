package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The values of one entity's {@link OperatorFormula}s at one time. */
public interface OperatorValues {
    /** The values of an entity whose features use no operator. */
    OperatorValues NONE = formula -> {
        throw new IllegalArgumentException("The entity has no state for " + formula.text());
    };

    /** Returns a value of the formula's {@link ValueType}. The formula must be one of the entity's. */
    @Nullable
    Object valueOf(OperatorFormula formula);

    /** Returns the number of a custom entity's events. */
    default long eventCount() {
        return ((Double) requireNonNull(valueOf(OperatorFormula.EVENT_COUNT))).longValue();
    }
}
