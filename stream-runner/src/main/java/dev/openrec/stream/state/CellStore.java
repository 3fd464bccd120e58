package dev.openrec.stream.state;

import dev.openrec.core.feature.Dimension;
import dev.openrec.core.state.Cell;
import dev.openrec.core.state.Cells;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cells of entities and set members, kept decoded in memory and written at a commit. An owner's cells are on
 * several shelves: its totals, its preference weights, its counterparts with its measures' values, and one for each
 * day. Whatever has been named has a record for the first of these, under its own key.
 */
final class CellStore {
    private static final long TOTALS = -1;
    private static final long WEIGHTS = -2;
    private static final long COUNTERPARTS = -3;
    private static final int PACKED_BYTES = 4096;
    /** An event needs only one counterpart, and a snapshot none, so it does not pay to read many. */
    private static final int PACKED_COUNTERPARTS_BYTES = 128;

    private final Staged store;
    private final long cacheBytes;
    private final Map<Place, Shelf> shelves = new HashMap<>();
    private final Set<Shelf> changed = new HashSet<>();
    private long readBytes;
    private long changedBytes;

    /** {@code shelf} is an epoch day, or one of the negative numbers above. */
    private record Place(Target owner, long shelf) {}

    CellStore(Staged store, long cacheBytes) {
        this.store = store;
        this.cacheBytes = cacheBytes;
    }

    /** Gives the target a record if it has none. */
    void name(Target target) {
        Place totals = new Place(target, TOTALS);
        if (!shelves.containsKey(totals) && !held(totals).wasRecorded()) {
            changed.add(held(totals));
        }
    }

    Cells forChanging(Target target) {
        return new View(target, null);
    }

    /** Of what is only read, the spread shelves are kept, while there is room. */
    Cells forReading(Target target) {
        return new View(target, new HashMap<>());
    }

    /** Roughly the memory that only a commit can free. */
    long changedBytes() {
        return changedBytes;
    }

    void stage() {
        changed.forEach(Shelf::stage);
        changed.clear();
        changedBytes = 0;
        // A packed shelf costs one read to get back. A spread one costs a read for each cell, with every snapshot.
        shelves.entrySet()
                .removeIf(held -> !held.getValue().isSpread() || held.getKey().shelf() == COUNTERPARTS);
        readBytes = heldBytes();
        if (readBytes > cacheBytes) {
            shelves.clear();
            readBytes = 0;
        }
    }

    private long heldBytes() {
        return shelves.values().stream().mapToLong(Shelf::bytes).sum();
    }

    private Shelf held(Place place) {
        return shelves.computeIfAbsent(place, absent -> {
            Shelf shelf = read(place);
            changedBytes += shelf.bytes();
            return shelf;
        });
    }

    private Shelf read(Place place) {
        byte[] owner = TargetKeys.of(place.owner());
        byte[] key = place.shelf() == TOTALS
                ? owner
                : Space.SHELVES.key().raw(owner).number(place.shelf()).toBytes();
        return new Shelf(store, key, place.shelf() == COUNTERPARTS ? PACKED_COUNTERPARTS_BYTES : PACKED_BYTES);
    }

    private static long shelfOf(Cell<?> cell) {
        if (cell instanceof Cell.WeightOf || cell instanceof Cell.NameAt) {
            return WEIGHTS;
        }
        boolean oneOfMany = (cell instanceof Cell.References to && to.dimension() == Dimension.COUNTERPART)
                || cell instanceof Cell.Occurrences
                || cell instanceof Cell.RankOf
                || (cell instanceof Cell.ValueAt at && at.slot() > 0);
        return oneOfMany ? COUNTERPARTS : cell.day().orElse(TOTALS);
    }

    private final class View implements Cells {
        private final Target owner;
        /** The shelves that were read for this view alone; null if the view is for changing. */
        private final @Nullable Map<Place, Shelf> borrowed;

        View(Target owner, @Nullable Map<Place, Shelf> borrowed) {
            this.owner = owner;
            this.borrowed = borrowed;
        }

        @Override
        public <V> @Nullable V get(Cell<V> cell) {
            Place place = new Place(owner, shelfOf(cell));
            if (borrowed == null) {
                Shelf shelf = held(place);
                long before = shelf.bytes();
                Object value = shelf.get(cell, true);
                changedBytes += shelf.bytes() - before;
                return cell.type().cast(value);
            }
            Shelf shelf = shelves.get(place);
            if (shelf == null) {
                shelf = borrowed.computeIfAbsent(place, CellStore.this::read);
            }
            boolean keep = shelf.isSpread() && readBytes < cacheBytes;
            long before = keep && shelves.putIfAbsent(place, shelf) == null ? 0 : shelf.bytes();
            Object value = shelf.get(cell, keep);
            readBytes += shelf.bytes() - before;
            return cell.type().cast(value);
        }

        @Override
        public <V> void put(Cell<V> cell, V value) {
            set(cell, value);
        }

        @Override
        public void remove(Cell<?> cell) {
            set(cell, null);
        }

        private void set(Cell<?> cell, @Nullable Object value) {
            Shelf shelf = held(new Place(owner, shelfOf(cell)));
            long before = shelf.bytes();
            shelf.set(cell, value);
            changedBytes += Math.max(0, shelf.bytes() - before);
            changed.add(shelf);
        }
    }
}
