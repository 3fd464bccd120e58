package dev.openrec.runner.state;

import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.util.List;

/** A set of dirty keys in the state. It is read in flush order, a page at a time, so it need not fit in memory. */
public final class StoredDirtyKeys {
    private final BufferedStateStore store;

    private BufferedStateStore.Scan pass;

    StoredDirtyKeys(BufferedStateStore store) {
        this.store = store;

        this.pass = store.scan(StateKeyPrefix.DIRTY_KEYS);
    }

    public void add(DirtyKey key) {
        store.put(StateKeyPrefix.DIRTY_KEYS.key().raw(DirtyKeyCodec.encode(key)).toBytes(), BufferedStateStore.EMPTY);
    }

    public void restartPass() {
        pass = store.scan(StateKeyPrefix.DIRTY_KEYS);
    }

    /**
     * Removes and returns the next keys, which the caller must flush before the next commit. An empty page ends the
     * pass, and the next call starts another.
     */
    public List<DirtyKey> takePage(int limit) {
        List<byte[]> page = pass.nextEntries(limit).stream()
                .map(DurableKeyValueStore.Entry::key)
                .toList();
        if (page.isEmpty()) {
            restartPass();
        }
        page.forEach(store::remove);
        return page.stream()
                .map(key -> DirtyKeyCodec.decode(StateKeyPrefix.readerAfterPrefix(key)))
                .toList();
    }
}
