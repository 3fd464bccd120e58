package dev.openrec.core.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Cells on the heap, for a state that is not kept. */
final class MemoryCells implements Cells {
    private final Map<Cell<?>, Object> values = new HashMap<>();

    @Override
    public <V> @Nullable V get(Cell<V> cell) {
        return cell.type().cast(values.get(cell));
    }

    @Override
    public <V> void put(Cell<V> cell, V value) {
        values.put(cell, value);
    }

    @Override
    public void remove(Cell<?> cell) {
        values.remove(cell);
    }
}
