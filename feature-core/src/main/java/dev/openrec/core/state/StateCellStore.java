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

    /** Increments or decrements a reference count, and returns whether the count rose from 0 or fell to 0. */
    default boolean countReference(StateCell.OfLong references, Delta delta) {
        long count = addTo(references, delta.sign());
        return count == 0 || count == delta.sign();
    }
}
