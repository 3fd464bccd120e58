package dev.openrec.stream.records;

import dev.openrec.core.feature.Dimension;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.state.Cell;
import dev.openrec.core.state.Cells;
import org.jspecify.annotations.Nullable;

/**
 * An entity's cells, decoded for one use. They are on three shelves: what every event and every snapshot needs, under
 * the entity's own key; its periods; and whatever it may have very many of.
 */
final class OwnerCells implements Cells {
    private static final int HEAD_BYTES = 12_288;

    /** An event needs only one of the many, and a snapshot seldom any, so it does not pay to read several. */
    private static final int MANY_BYTES = 128;

    private final Records store;
    private final byte[] key;
    private final Shelf head;
    private final Shelf periods;
    private @Nullable Shelf many;

    OwnerCells(Records store, Entity entity) {
        this.store = store;
        this.key = TargetKeys.of(new Target.OfEntity(entity));
        this.head = new Shelf(store, key, HEAD_BYTES);
        this.periods = new Shelf(store, key, 0);
    }

    @Override
    public <V> @Nullable V get(Cell<V> cell) {
        return cell.type().cast(shelfOf(cell).get(cell));
    }

    @Override
    public <V> void put(Cell<V> cell, V value) {
        shelfOf(cell).set(cell, value);
    }

    @Override
    public void remove(Cell<?> cell) {
        shelfOf(cell).set(cell, null);
    }

    /** Gives the entity a record even if it has no cell. */
    void stage() {
        head.stage();
        periods.stage();
        if (many != null) {
            many.stage();
        }
    }

    private Shelf shelfOf(Cell<?> cell) {
        if (cell instanceof Cell.PeriodAt || cell instanceof Cell.OfAction) {
            return periods;
        }
        boolean oneOfMany = (cell instanceof Cell.References to && to.dimension() == Dimension.COUNTERPART)
                || cell instanceof Cell.WeightOf
                || cell instanceof Cell.NameAt
                || cell instanceof Cell.Occurrences
                || cell instanceof Cell.RankOf
                || (cell instanceof Cell.ValueAt at && at.slot() > 0);
        if (!oneOfMany) {
            return head;
        }
        if (many == null) {
            many = new Shelf(store, Space.SHELVES.key().raw(key).toBytes(), MANY_BYTES);
        }
        return many;
    }
}
