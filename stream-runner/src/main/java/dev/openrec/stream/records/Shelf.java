package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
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
    private final Records store;
    private final byte[] key;
    private final int packedBytes;
    private final Map<Cell<?>, Object> cells = new HashMap<>();
    private final Set<Cell<?>> changedOnTheirOwn = new HashSet<>();
    private boolean spread;
    private boolean changed;

    /** With {@code packedBytes} of 0, it is spread from the start and has no record. */
    Shelf(Records store, byte[] key, int packedBytes) {
        this.store = store;
        this.key = key;
        this.packedBytes = packedBytes;
        this.spread = packedBytes == 0;
        byte[] record = spread ? null : store.get(key);
        changed = record == null;
        if (record != null) {
            ByteReader in = new ByteReader(record);
            spread = in.flag();
            while (in.hasMore()) {
                Cell<?> cell = CellCodec.readAddress(in);
                cells.put(cell, CellCodec.readValue(in, cell));
            }
        }
    }

    @Nullable
    Object get(Cell<?> cell) {
        Object value = cells.get(cell);
        if (value != null || !spread || changedOnTheirOwn.contains(cell)) {
            return value;
        }
        byte[] stored = store.get(keyOf(cell));
        return stored == null
                ? null
                : cells.computeIfAbsent(cell, absent -> CellCodec.readValue(new ByteReader(stored), cell));
    }

    /** Null removes the cell. */
    void set(Cell<?> cell, @Nullable Object value) {
        if (value == null) {
            cells.remove(cell);
        } else {
            cells.put(cell, value);
        }
        changed = true;
        if (spread) {
            changedOnTheirOwn.add(cell);
        }
    }

    /** Ends its use. A packed shelf leaves a record even if it has no cell. */
    void stage() {
        if (changed && !spread) {
            ByteWriter record = new ByteWriter(Math.min(packedBytes, 2048)).flag(false);
            cells.forEach((cell, value) -> CellCodec.writeValue(CellCodec.writeAddress(record, cell), value));
            if (record.size() <= packedBytes) {
                store.put(key, record.toBytes());
                return;
            }
            store.put(key, new ByteWriter().flag(true).toBytes());
            changedOnTheirOwn.addAll(cells.keySet());
        }
        for (Cell<?> cell : changedOnTheirOwn) {
            Object value = cells.get(cell);
            if (value == null) {
                store.remove(keyOf(cell));
            } else {
                store.put(
                        keyOf(cell),
                        CellCodec.writeValue(new ByteWriter(), value).toBytes());
            }
        }
    }

    private byte[] keyOf(Cell<?> cell) {
        return CellCodec.writeAddress(Space.CELLS.key().sized(key), cell).toBytes();
    }
}
