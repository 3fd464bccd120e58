package dev.openrec.core.store;

import dev.openrec.core.btree.BTree;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.codec.StateCellCodec;
import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.state.StateCellKey;
import dev.openrec.core.state.StateCellStore;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one entity's {@link StateCellKey}s (small values, such as one counter) during one update or
 * snapshot. The cells form three groups: those that every event and snapshot needs, the sums of time periods with the pages of operators, and the
 * <em>numerous</em> cells, of which an entity may have one for each distinct value that it has seen.
 */
public final class StoredEntityCells implements StateCellStore {
    private static final int MAX_PACKED_COMMON_BYTES = 12_288;

    /** This limit is low, because an event reads only one of the numerous cells and a snapshot seldom reads any. */
    private static final int MAX_PACKED_NUMEROUS_BYTES = 128;

    private final StateStore store;
    private final byte[] key;
    private final PackedCellGroup common;
    private final PackedCellGroup periods;
    private @Nullable PackedCellGroup numerous;

    public StoredEntityCells(StateStore store, EntityRef entity) {
        this.store = store;
        this.key = DirtyKeyCodec.encode(new DirtyKey.OfEntity(entity));
        this.common = new PackedCellGroup(store, key, MAX_PACKED_COMMON_BYTES);
        this.periods = new PackedCellGroup(store, key, 0);
    }

    /**
     * Whether the state key is that of an item's count of one user's events. Only {@link
     * EntityStateUpdater#standalone} reads such a cell.
     */
    public static boolean isItemsReferenceToUser(byte[] stateKey) {
        ByteReader in = new ByteReader(stateKey);
        if (in.tag() != StateKeyPrefix.CELLS.tag) {
            return false;
        }
        ByteReader group = new ByteReader(stateKey, in.skipSized());
        return group.tag() == StateKeyPrefix.CELL_GROUPS.tag
                && group.tag() == StateKeyPrefix.ENTITIES.tag
                && EntityRef.readFrom(group).kind().equals(EntityKind.ITEM)
                && StateCellCodec.readAddress(in) instanceof StateCellKey.References;
    }

    @Override
    public <V> @Nullable V get(StateCellKey<V> cell) {
        return cell.cast(groupOf(cell).get(cell));
    }

    @Override
    public <V> void put(StateCellKey<V> cell, V value) {
        groupOf(cell).set(cell, value);
    }

    @Override
    public void remove(StateCellKey<?> cell) {
        groupOf(cell).set(cell, null);
    }

    boolean isNew() {
        return common.isNew();
    }

    /** Writes the changes. The entity gets a record even if it has no cell. */
    void save() {
        common.save();
        periods.save();
        if (numerous != null) {
            numerous.save();
        }
    }

    private PackedCellGroup groupOf(StateCellKey<?> cell) {
        if (cell instanceof StateCellKey.PeriodAt
                || cell instanceof StateCellKey.OfAction
                || (cell instanceof StateCellKey.TreePage page && page.number() != BTree.ROOT_PAGE)) {
            return periods;
        }
        boolean isNumerous =
                (cell instanceof StateCellKey.References to && to.dimension() == DistinctCountDimension.COUNTERPART)
                        || cell instanceof StateCellKey.WeightOf
                        || cell instanceof StateCellKey.NameAt;
        if (!isNumerous) {
            return common;
        }
        if (numerous == null) {
            numerous = new PackedCellGroup(
                    store, StateKeyPrefix.CELL_GROUPS.key().raw(key).toBytes(), MAX_PACKED_NUMEROUS_BYTES);
        }
        return numerous;
    }
}
