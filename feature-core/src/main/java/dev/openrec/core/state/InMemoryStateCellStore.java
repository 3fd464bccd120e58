package dev.openrec.core.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Cells on the heap, for a state that is not kept. */
final class InMemoryStateCellStore implements StateCellStore {
    private final Map<StateCell<?>, Object> values = new HashMap<>();

    @Override
    public <V> @Nullable V get(StateCell<V> cell) {
        return cell.type().cast(values.get(cell));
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
