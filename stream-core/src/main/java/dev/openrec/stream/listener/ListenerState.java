package dev.openrec.stream.listener;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.ProfileLedgerEntry;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;

/**
 * A listener's access to the stream's state. The listener keeps its records under the {@code LISTENER_} key prefixes,
 * and they are committed together with the stream's offsets. Several threads may read while none writes.
 */
public interface ListenerState extends StateStore {
    /** Runs an update for each input, on all cores. No write is visible until all the updates have finished. */
    <T> void updateInParallel(List<T> inputs, BiConsumer<T, StateStore> update);

    /**
     * Starts a scan of {@link StateKeyPrefix#LISTENER_INDEX}. Each call of the result returns up to the given number of
     * further entries, and none at the end. The state may change between calls.
     */
    IntFunction<List<DurableKeyValueStore.Entry>> scanIndex();

    default boolean isDeletedItem(String itemId) {
        byte[] stored = get(DirtyKeyCodec.encode(new DirtyKey.OfProfile(EntityType.ITEM, itemId)));
        return stored != null && ProfileLedgerEntry.isDeleted(stored);
    }
}
