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
 * several shelves: its totals, the names that it has seen, and one for each day. Whatever has been named has a record
 * for the first of these, under its own key.
 */
final class CellStore {
    private static final long TOTALS = -1;
    private static final long NAMES = -2;
    private static final int PACKED_BYTES = 2048;
    /** An event needs only one or two of the names, so it does not pay to read many. */
    private static final int PACKED_NAMES_BYTES = 128;

    private final Staged store;
    private final long cacheBytes;
    private final Map<Place, Shelf> shelves = new HashMap<>();
    private final Set<Shelf> changed = new HashSet<>();
    private long readBytes;
    private long changedBytes;

    /** {@code shelf} is an epoch day, {@link #TOTALS} or {@link #NAMES}. */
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

    /** Beyond the cache's size, what is only read is forgotten again. */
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
        readBytes = heldBytes();
        if (readBytes > cacheBytes) {
            shelves.keySet().removeIf(place -> place.shelf() != TOTALS || place.owner() instanceof Target.OfMember);
            readBytes = heldBytes();
        }
        if (readBytes > cacheBytes * 3 / 4) {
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
        return new Shelf(store, key, place.shelf() == NAMES ? PACKED_NAMES_BYTES : PACKED_BYTES);
    }

    private static long shelfOf(Cell<?> cell) {
        boolean name = cell instanceof Cell.WeightOf
                || cell instanceof Cell.NameAt
                || (cell instanceof Cell.References to && to.dimension() == Dimension.COUNTERPART);
        return name ? NAMES : cell.day().orElse(TOTALS);
    }

    private final class View implements Cells {
        private final Target owner;
        /** The shelves that there was no room to cache; null if the view is for changing. */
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
            boolean room = readBytes < cacheBytes;
            Shelf shelf = shelves.get(place);
            long before = shelf == null ? 0 : shelf.bytes();
            if (shelf == null) {
                shelf = (room ? shelves : borrowed).computeIfAbsent(place, CellStore.this::read);
            }
            Object value = shelf.get(cell, room);
            readBytes += room ? shelf.bytes() - before : 0;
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
