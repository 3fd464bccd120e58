package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * One entity's state, supplied by the engine. It needs no range scan, which Flink's map state lacks. A value that was
 * changed is always put again, so an engine may hand out copies or the stored object itself.
 */
public interface StateCellStore {
    <V> @Nullable V get(StateCell<V> cell);

    <V> void put(StateCell<V> cell, V value);

    void remove(StateCell<?> cell);

    default long number(StateCell.OfLong cell) {
        return requireNonNullElse(get(cell), 0L);
    }

    default void setNumber(StateCell.OfLong cell, long value) {
        if (value == 0) {
            remove(cell);
        } else {
            put(cell, value);
        }
    }

    /** Returns the sum. */
    default long addTo(StateCell.OfLong cell, long change) {
        long sum = number(cell) + change;
        setNumber(cell, sum);
        return sum;
    }

    /** Counts one reference more or fewer, and returns whether it was the first or the last. */
    default boolean refer(StateCell.OfLong references, long sign) {
        long left = addTo(references, sign);
        return left == 0 || left == sign;
    }
}
