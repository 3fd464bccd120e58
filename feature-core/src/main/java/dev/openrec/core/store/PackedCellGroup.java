package dev.openrec.core.store;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.StateCellCodec;
import dev.openrec.core.state.StateCellKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A group of {@link StateCellKey}s (small values of an entity's state, such as one counter) that are read together.
 * While the group is small, one record holds all its cells, so one read fetches them. A group that outgrows that record
 * is permanently unpacked into one record for each cell, so that a change rewrites only the cells that it touches.
 */
final class PackedCellGroup {
    /** A map of this capacity takes the cells of a usual entity without growing. */
    private static final int EXPECTED_CELLS = 32;

    private final StateStore store;
    private final byte[] key;
    private final int maxPackedBytes;
    private final Map<StateCellKey<?>, Object> cells = new HashMap<>(EXPECTED_CELLS);
    private final Set<StateCellKey<?>> changedUnpacked = new HashSet<>();
    private final boolean isNew;
    private boolean unpacked;
    private boolean changed;

    /** With a {@code maxPackedBytes} of 0, the group is unpacked from the start and has no record of its own. */
    PackedCellGroup(StateStore store, byte[] key, int maxPackedBytes) {
        this.store = store;
        this.key = key;
        this.maxPackedBytes = maxPackedBytes;
        this.unpacked = maxPackedBytes == 0;
        byte[] record = unpacked ? null : store.get(key);
        isNew = record == null;
        changed = isNew;
        if (record != null) {
            ByteReader in = new ByteReader(record);
            unpacked = in.flag();
            while (in.hasMore()) {
                StateCellKey<?> cell = StateCellCodec.readAddress(in);
                cells.put(cell, StateCellCodec.readValue(in, cell));
            }
        }
    }

    /** Whether the group had no record of its own when it was opened. */
    boolean isNew() {
        return isNew;
    }

    @Nullable
    Object get(StateCellKey<?> cell) {
        Object value = cells.get(cell);
        if (value != null || !unpacked || changedUnpacked.contains(cell)) {
            return value;
        }
        byte[] stored = store.get(keyOf(cell));
        return stored == null
                ? null
                : cells.computeIfAbsent(cell, absent -> StateCellCodec.readValue(new ByteReader(stored), cell));
    }

    /** A null value removes the cell. */
    void set(StateCellKey<?> cell, @Nullable Object value) {
        if (value == null) {
            cells.remove(cell);
        } else {
            cells.put(cell, value);
        }
        changed = true;
        if (unpacked) {
            changedUnpacked.add(cell);
        }
    }

    /** Writes the changes; the group must not be used afterwards. A packed group gets a record even if empty. */
    void save() {
        if (changed && !unpacked) {
            ByteWriter record = new ByteWriter(Math.min(maxPackedBytes, 2048)).flag(false);
            cells.forEach((cell, value) -> StateCellCodec.writeValue(StateCellCodec.writeAddress(record, cell), value));
            if (record.size() <= maxPackedBytes) {
                store.put(key, record.toBytes());
                return;
            }
            store.put(key, new ByteWriter().flag(true).toBytes());
            changedUnpacked.addAll(cells.keySet());
        }
        for (StateCellKey<?> cell : changedUnpacked) {
            Object value = cells.get(cell);
            if (value == null) {
                store.remove(keyOf(cell));
            } else {
                store.put(
                        keyOf(cell),
                        StateCellCodec.writeValue(new ByteWriter(), value).toBytes());
            }
        }
    }

    private byte[] keyOf(StateCellKey<?> cell) {
        return StateCellCodec.writeAddress(StateKeyPrefix.CELLS.key().sized(key), cell)
                .toBytes();
    }
}
