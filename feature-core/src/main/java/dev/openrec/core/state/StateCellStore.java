package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.btree.PageStore;
import org.jspecify.annotations.Nullable;

/**
 * The key-value store, supplied by an engine, that holds one entity's state. It needs no range scans, which Flink's map
 * state lacks. Callers always put a value back after changing it, so {@link #get} may return a copy or the stored
 * object.
 */
public interface StateCellStore {
    <V> @Nullable V get(StateCellKey<V> cell);

    <V> void put(StateCellKey<V> cell, V value);

    void remove(StateCellKey<?> cell);

    /** Returns the store of the tree that holds the state of the entity's operators. */
    default PageStore pages() {
        return new PageStore() {
            @Override
            public byte @Nullable [] read(long page) {
                return get(new StateCellKey.TreePage(page));
            }

            @Override
            public void write(long page, byte @Nullable [] bytes) {
                if (bytes == null) {
                    remove(new StateCellKey.TreePage(page));
                } else {
                    put(new StateCellKey.TreePage(page), bytes);
                }
            }
        };
    }

    default long number(StateCellKey.OfLong cell) {
        return requireNonNullElse(get(cell), 0L);
    }

    default void setNumber(StateCellKey.OfLong cell, long value) {
        if (value == 0) {
            remove(cell);
        } else {
            put(cell, value);
        }
    }

    /** Adds to a cell's number, and returns the new number. */
    default long addTo(StateCellKey.OfLong cell, long change) {
        long sum = number(cell) + change;
        setNumber(cell, sum);
        return sum;
    }

    /** Increments or decrements a reference count, and returns whether the count rose from 0 or fell to 0. */
    default boolean countReference(StateCellKey.OfLong references, AddOrRetract delta) {
        long count = addTo(references, delta.sign());
        return count == 0 || count == delta.sign();
    }
}
