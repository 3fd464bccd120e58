package dev.openrec.runner.state;

import dev.openrec.core.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects one thread's changes to the state. No reader sees them, not even that thread, before {@link #applyTo}. */
final class StateWriteBatch implements StateStore {
    private final Function<byte[], byte @Nullable []> reader;
    private final List<BufferedStateStore.Change> changes = new ArrayList<>();

    StateWriteBatch(Function<byte[], byte @Nullable []> reader) {
        this.reader = reader;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return reader.apply(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        changes.add(new BufferedStateStore.Change(key, value));
    }

    @Override
    public void remove(byte[] key) {
        changes.add(new BufferedStateStore.Change(key, null));
    }

    /** Call it only while no other thread reads the store. */
    void applyTo(BufferedStateStore store) {
        changes.forEach(store::add);
    }
}
