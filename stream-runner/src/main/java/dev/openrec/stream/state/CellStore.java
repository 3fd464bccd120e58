package dev.openrec.stream.state;

import dev.openrec.core.codec.ByteReader;
import dev.openrec.core.codec.ByteWriter;
import dev.openrec.core.codec.CellCodec;
import dev.openrec.core.state.Cell;
import dev.openrec.core.state.Cells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cells of entities and set members, kept decoded in memory and written at a commit.
 *
 * <p>Whatever has been named has a record, even without a cell. A small owner's record holds all its cells, so that
 * one read fetches it. An owner that outgrows that has a key for each cell from then on, so that no change costs more
 * than the cells that it touches.
 */
final class CellStore {
    private static final int PACKED_BYTES = 16 << 10;
    private static final int PACKED_CELLS = 1000;
    /** About what a decoded cell takes on the heap, beyond its text. */
    private static final int CELL_BYTES = 200;

    private final Staged store;
    private final long cacheBytes;
    private final Map<Target, Owner> owners = new HashMap<>();
    private final List<Owner> changedOwners = new ArrayList<>();
    private long heldBytes;
    private long changedBytes;

    CellStore(Staged store, long cacheBytes) {
        this.store = store;
        this.cacheBytes = cacheBytes;
    }

    /** Gives the target a record if it has none. */
    Cells forChanging(Target target) {
        Owner owner = owners.computeIfAbsent(target, named -> new Owner(named, true));
        if (!owner.recorded) {
            owner.noteChange();
        }
        return owner;
    }

    /** What is only read is not kept, so that publishing everything does not push out what is in use. */
    Cells forReading(Target target) {
        Owner owner = owners.get(target);
        return owner != null ? owner : new Owner(target, false);
    }

    /** Roughly the memory that only a commit can free. */
    long changedBytes() {
        return changedBytes;
    }

    void stage() {
        changedOwners.forEach(Owner::stage);
        changedOwners.clear();
        heldBytes += changedBytes;
        changedBytes = 0;
        if (heldBytes > cacheBytes) {
            owners.clear();
            heldBytes = 0;
        }
    }

    private final class Owner implements Cells {
        private final byte[] key;
        private final boolean kept;
        private final Map<Cell<?>, Object> cells = new HashMap<>();
        /** Only for a spread owner. A cell that is here and not in {@link #cells} has been removed. */
        private final Set<Cell<?>> changedCells = new HashSet<>();

        private boolean recorded;
        private boolean spread;
        private boolean changed;

        Owner(Target target, boolean kept) {
            this.key = TargetKeys.of(target);
            this.kept = kept;
            byte[] record = store.get(key);
            recorded = record != null;
            if (record != null) {
                ByteReader in = new ByteReader(record);
                spread = in.flag();
                while (in.hasMore()) {
                    Cell<?> cell = CellCodec.readAddress(in);
                    cells.put(cell, CellCodec.readValue(in, cell));
                }
            }
            if (kept) {
                changedBytes += (2L + cells.size()) * CELL_BYTES + 2L * key.length;
            }
        }

        @Override
        public <V> @Nullable V get(Cell<V> cell) {
            Object value = cells.get(cell);
            if (value == null && spread && !changedCells.contains(cell)) {
                byte[] stored = store.get(keyOf(cell));
                if (stored != null) {
                    value = CellCodec.readValue(new ByteReader(stored), cell);
                    if (kept && heldBytes < cacheBytes) {
                        cells.put(cell, value);
                        heldBytes += CELL_BYTES + stored.length;
                    }
                }
            }
            return cell.type().cast(value);
        }

        @Override
        public <V> void put(Cell<V> cell, V value) {
            if (cells.put(cell, value) == null) {
                changedBytes += CELL_BYTES;
            }
            noteChange(cell);
        }

        @Override
        public void remove(Cell<?> cell) {
            cells.remove(cell);
            noteChange(cell);
        }

        private void noteChange(Cell<?> cell) {
            if (spread) {
                changedCells.add(cell);
            }
            noteChange();
        }

        private void noteChange() {
            if (!changed) {
                changed = true;
                changedOwners.add(this);
            }
        }

        private void stage() {
            if (!spread && !stagePacked()) {
                spread = true;
                changedCells.addAll(cells.keySet());
                store.put(key, new ByteWriter().flag(true).toBytes());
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
            changedCells.clear();
            changed = false;
            recorded = true;
        }

        /** Returns false if the cells do not fit. */
        private boolean stagePacked() {
            if (cells.size() > PACKED_CELLS) {
                return false;
            }
            ByteWriter record = new ByteWriter().flag(false);
            cells.forEach((cell, value) -> CellCodec.writeValue(CellCodec.writeAddress(record, cell), value));
            if (record.size() > PACKED_BYTES) {
                return false;
            }
            store.put(key, record.toBytes());
            return true;
        }

        private byte[] keyOf(Cell<?> cell) {
            return CellCodec.writeAddress(Space.CELLS.key().raw(key), cell).toBytes();
        }
    }
}
