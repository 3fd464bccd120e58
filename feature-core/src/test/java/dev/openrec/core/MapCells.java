package dev.openrec.core;

import dev.openrec.core.feature.Tallies;
import dev.openrec.core.state.Cell;
import dev.openrec.core.state.Cells;
import java.util.HashMap;
import java.util.Map;

/** Cells in a map. It hands out copies, as a store that serialises would, and counts how often it is reached. */
final class MapCells implements Cells {
    final Map<Cell<?>, Object> values = new HashMap<>();
    int accesses;

    @Override
    public <V> V get(Cell<V> cell) {
        accesses++;
        Object value = values.get(cell);
        return cell.type().cast(value instanceof Tallies tallies ? tallies.copy() : value);
    }

    @Override
    public <V> void put(Cell<V> cell, V value) {
        accesses++;
        values.put(cell, value);
    }

    @Override
    public void remove(Cell<?> cell) {
        accesses++;
        values.remove(cell);
    }
}
