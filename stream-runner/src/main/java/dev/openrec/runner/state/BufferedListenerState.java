package dev.openrec.runner.state;

import dev.openrec.stream.listener.ListenerState;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.ParallelTasks;
import dev.openrec.stream.state.StateKeyPrefix;
import dev.openrec.stream.state.StateStore;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The light engine's state, as a listener sees it: writes are buffered until the next commit. */
record BufferedListenerState(BufferedStateStore store, ProfileLedger profiles) implements ListenerState {
    @Override
    public byte @Nullable [] get(byte[] key) {
        return store.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        store.put(key, value);
    }

    @Override
    public void remove(byte[] key) {
        store.remove(key);
    }

    @Override
    public <T> void updateInParallel(List<T> inputs, BiConsumer<T, StateStore> update) {
        ParallelTasks.map(inputs, input -> {
                    StateWriteBatch batch = new StateWriteBatch(store::get);
                    update.accept(input, batch);
                    return batch;
                })
                .forEach(batch -> batch.applyTo(store));
    }

    @Override
    public IntFunction<List<DurableKeyValueStore.Entry>> scanIndex() {
        return store.scan(StateKeyPrefix.LISTENER_INDEX)::nextEntries;
    }

    @Override
    public boolean isDeletedItem(String itemId) {
        return profiles.isDeletedItem(itemId);
    }
}
