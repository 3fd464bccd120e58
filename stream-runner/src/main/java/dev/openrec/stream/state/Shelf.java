package dev.openrec.stream.state;

import dev.openrec.core.codec.ByteReader;
import dev.openrec.core.codec.ByteWriter;
import dev.openrec.core.codec.CellCodec;
import dev.openrec.core.state.Cell;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Some cells of one entity or set member that are used together. While they are few, one record holds them all, so
 * that one read fetches them. A shelf that outgrows that has a key for each cell from then on, so that no change costs
 * more than the cells that it touches.
 */
final class Shelf {
    /** About what a decoded cell takes on the heap, beyond its text. */
    static final int CELL_BYTES = 200;

    private final Staged store;
    private final byte[] key;
    private final int packedBytes;
    private final Map<Cell<?>, Object> cells = new HashMap<>();
    private final boolean recordedAtFirst;
    /** Null until the shelf is spread. A cell that is here and not in {@link #cells} has been removed. */
    private @Nullable Set<Cell<?>> changedCells;

    Shelf(Staged store, byte[] key, int packedBytes) {
        this.store = store;
        this.key = key;
        this.packedBytes = packedBytes;
        byte[] record = store.get(key);
        recordedAtFirst = record != null;
        if (record != null) {
            ByteReader in = new ByteReader(record);
            changedCells = in.flag() ? new HashSet<>() : null;
            while (in.hasMore()) {
                Cell<?> cell = CellCodec.readAddress(in);
                cells.put(cell, CellCodec.readValue(in, cell));
            }
        }
    }

    boolean isSpread() {
        return changedCells != null;
    }

    boolean wasRecorded() {
        return recordedAtFirst;
    }

    /** Roughly what it takes in memory. */
    long bytes() {
        return (2L + cells.size()) * CELL_BYTES + 2L * key.length;
    }

    /** {@code keep} is whether a cell that has to be read stays in memory. */
    @Nullable
    Object get(Cell<?> cell, boolean keep) {
        Object value = cells.get(cell);
        if (value != null || changedCells == null || changedCells.contains(cell)) {
            return value;
        }
        byte[] stored = store.get(keyOf(cell));
        value = stored == null ? null : CellCodec.readValue(new ByteReader(stored), cell);
        if (value != null && keep) {
            cells.put(cell, value);
        }
        return value;
    }

    /** Null removes the cell. */
    void set(Cell<?> cell, @Nullable Object value) {
        cells.compute(cell, (same, before) -> value);
        if (changedCells != null) {
            changedCells.add(cell);
        }
    }

    /** Leaves a record even if there is no cell. */
    void stage() {
        if (changedCells == null) {
            ByteWriter record = new ByteWriter().flag(false);
            cells.forEach((cell, value) -> CellCodec.writeValue(CellCodec.writeAddress(record, cell), value));
            if (record.size() <= packedBytes) {
                store.put(key, record.toBytes());
                return;
            }
            store.put(key, new ByteWriter().flag(true).toBytes());
            changedCells = cells.keySet();
        }
        for (Cell<?> cell : changedCells) {
            Object value = cells.get(cell);
            if (value == null) {
                store.remove(keyOf(cell));
            } else {
                store.put(
                        keyOf(cell),
                        CellCodec.writeValue(new ByteWriter(), value).toBytes());
            }
        }
        changedCells = new HashSet<>();
    }

    private byte[] keyOf(Cell<?> cell) {
        return CellCodec.writeAddress(Space.CELLS.key().sized(key), cell).toBytes();
    }
}
