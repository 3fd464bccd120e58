package dev.openrec.stream.state;

import dev.openrec.stream.records.Records;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's changes to the state, which no one sees, not even itself, until they are handed in. */
final class Draft implements Records {
    private final Staged store;
    private final boolean caches;
    private final List<Staged.Change> changes = new ArrayList<>();

    private Draft(Staged store, boolean caches) {
        this.store = store;
        this.caches = caches;
    }

    static Draft forChanging(Staged store) {
        return new Draft(store, false);
    }

    /** What it reads is cached, for the entity's next snapshot. */
    static Draft forSnapshot(Staged store) {
        return new Draft(store, true);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return caches ? store.getAndCache(key) : store.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        changes.add(new Staged.Change(key, value));
    }

    @Override
    public void remove(byte[] key) {
        changes.add(new Staged.Change(key, null));
    }

    /** Only while no other thread is reading. */
    void handIn() {
        changes.forEach(store::add);
    }
}
