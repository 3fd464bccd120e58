package dev.openrec.stream.state;

import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.state.StateCell;
import dev.openrec.core.state.StateCellStore;
import org.jspecify.annotations.Nullable;

/**
 * An entity's cells, decoded for one use. They are on three shelves: what every event and every snapshot needs, under
 * the entity's own key; its periods; and whatever it may have very many of.
 */
final class StoredEntityCells implements StateCellStore {
    private static final int HEAD_BYTES = 12_288;

    /** An event needs only one of the many, and a snapshot seldom any, so it does not pay to read several. */
    private static final int MANY_BYTES = 128;

    private final StateStore store;
    private final byte[] key;
    private final PackedCellGroup head;
    private final PackedCellGroup periods;
    private @Nullable PackedCellGroup many;

    StoredEntityCells(StateStore store, Entity entity) {
        this.store = store;
        this.key = DirtyKeyCodec.encode(new DirtyKey.OfEntity(entity));
        this.head = new PackedCellGroup(store, key, HEAD_BYTES);
        this.periods = new PackedCellGroup(store, key, 0);
    }

    @Override
    public <V> @Nullable V get(StateCell<V> cell) {
        return cell.cast(groupOf(cell).get(cell));
    }

    @Override
    public <V> void put(StateCell<V> cell, V value) {
        groupOf(cell).set(cell, value);
    }

    @Override
    public void remove(StateCell<?> cell) {
        groupOf(cell).set(cell, null);
    }

    /** Gives the entity a record even if it has no cell. */
    void save() {
        head.save();
        periods.save();
        if (many != null) {
            many.save();
        }
    }

    private PackedCellGroup groupOf(StateCell<?> cell) {
        if (cell instanceof StateCell.PeriodAt || cell instanceof StateCell.OfAction) {
            return periods;
        }
        boolean oneOfMany =
                (cell instanceof StateCell.References to && to.dimension() == DistinctCountDimension.COUNTERPART)
                        || cell instanceof StateCell.WeightOf
                        || cell instanceof StateCell.NameAt
                        || cell instanceof StateCell.Occurrences
                        || cell instanceof StateCell.RankOf
                        || (cell instanceof StateCell.ValueAt at && at.slot() > 0);
        if (!oneOfMany) {
            return head;
        }
        if (many == null) {
            many = new PackedCellGroup(
                    store, StateKeyPrefix.CELL_GROUPS.key().raw(key).toBytes(), MANY_BYTES);
        }
        return many;
    }
}
