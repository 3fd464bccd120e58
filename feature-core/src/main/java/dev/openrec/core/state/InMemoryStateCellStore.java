package dev.openrec.core.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps state cells in a hash map, for state that is never persisted. */
public final class InMemoryStateCellStore implements StateCellStore {
    private final Map<StateCellKey<?>, Object> values = new HashMap<>();

    @Override
    public <V> @Nullable V get(StateCellKey<V> cell) {
        return cell.cast(values.get(cell));
    }

    @Override
    public <V> void put(StateCellKey<V> cell, V value) {
        values.put(cell, value);
    }

    @Override
    public void remove(StateCellKey<?> cell) {
        values.remove(cell);
    }
}
