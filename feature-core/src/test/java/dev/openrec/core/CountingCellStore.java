package dev.openrec.core;

import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.state.StateCellKey;
import dev.openrec.core.state.StateCellStore;
import java.util.HashMap;
import java.util.Map;

/** A cell store that counts its accesses. It returns copies of mutable values, as a serializing store would. */
final class CountingCellStore implements StateCellStore {
    final Map<StateCellKey<?>, Object> values = new HashMap<>();
    int accesses;

    @Override
    public <V> V get(StateCellKey<V> cell) {
        accesses++;
        Object value = values.get(cell);
        return cell.cast(value instanceof TalliesByAction tallies ? tallies.copy() : value);
    }

    @Override
    public <V> void put(StateCellKey<V> cell, V value) {
        accesses++;
        values.put(cell, value);
    }

    @Override
    public void remove(StateCellKey<?> cell) {
        accesses++;
        values.remove(cell);
    }
}
