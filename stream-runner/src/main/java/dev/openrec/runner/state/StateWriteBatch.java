package dev.openrec.runner.state;

import dev.openrec.stream.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's changes to the state, which no one sees, not even itself, until they are handed in. */
public final class StateWriteBatch implements StateStore {
    private final BufferedStateStore store;
    private final boolean caches;
    private final List<BufferedStateStore.Change> changes = new ArrayList<>();

    private StateWriteBatch(BufferedStateStore store, boolean caches) {
        this.store = store;
        this.caches = caches;
    }

    public static StateWriteBatch uncached(BufferedStateStore store) {
        return new StateWriteBatch(store, false);
    }

    /** What it reads is cached, for the entity's next snapshot. */
    static StateWriteBatch cachingReads(BufferedStateStore store) {
        return new StateWriteBatch(store, true);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return caches ? store.getAndCache(key) : store.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        changes.add(new BufferedStateStore.Change(key, value));
    }

    @Override
    public void remove(byte[] key) {
        changes.add(new BufferedStateStore.Change(key, null));
    }

    /** Only while no other thread is reading. */
    public void apply() {
        changes.forEach(store::add);
    }
}
