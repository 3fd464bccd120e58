package dev.openrec.core.operator;

import dev.openrec.core.btree.SortedState;
import dev.openrec.core.message.DecimalText;
import java.io.Serializable;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function that can retract. It knows nothing of filters, windows or groups: an event that leaves a window is
 * retracted, just as a deleted one is.
 *
 * <p>The result must depend only on which events are present, and not on the order of the changes. Once every event has
 * been retracted, the state must be empty.
 */
public interface Operator extends Serializable {
    /**
     * What an operator gets of one event.
     *
     * @param value the text of the field that the feature reads; empty if it reads none. If the operator {@link
     *     #readsNumbers}, it is a number as {@link DecimalText#plain} formats it.
     * @param identity empty unless the feature orders events
     */
    record Input(long time, String value, String identity) {
        BigDecimal decimal() {
            return new BigDecimal(value);
        }
    }

    /** Adds this many equal events. A negative number retracts events that were added before. */
    void accumulate(SortedState state, Input input, long events);

    /** Returns a Double, a list of Strings or a {@link TimeDependentValue}, or null if the result is undefined. */
    @Nullable
    Object result(SortedState state);

    /** Whether the operator reads numbers. An event whose field is not a number is then left out. */
    default boolean readsNumbers() {
        return false;
    }

    /** Whether the result is a list of the field's values, and not a number. */
    default boolean listsValues() {
        return false;
    }

    /** Whether the result is a {@link TimeDependentValue}. */
    default boolean changesWithTime() {
        return false;
    }

    /**
     * Returns a number that orders states as their numeric results do at any as-of time, or null if the result is
     * undefined.
     */
    default @Nullable Double rank(SortedState state) {
        return (Double) TimeDependentValue.valueOf(result(state), 0);
    }
}
