package dev.openrec.core.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps state cells in a hash map, for state that is never persisted. */
public final class InMemoryStateCellStore implements StateCellStore {
    private final Map<StateCell<?>, Object> values = new HashMap<>();

    @Override
    public <V> @Nullable V get(StateCell<V> cell) {
        return cell.cast(values.get(cell));
    }

    @Override
    public <V> void put(StateCell<V> cell, V value) {
        values.put(cell, value);
    }

    @Override
    public void remove(StateCell<?> cell) {
        values.remove(cell);
    }
}
