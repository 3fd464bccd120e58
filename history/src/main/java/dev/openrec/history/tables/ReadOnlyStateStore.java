package dev.openrec.history.tables;

import dev.openrec.core.store.StateStore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets the stream's classes read a generation's state. */
record ReadOnlyStateStore(Function<byte[], byte @Nullable []> reader) implements StateStore {
    @Override
    public byte @Nullable [] get(byte[] key) {
        return reader.apply(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        throw new UnsupportedOperationException("A generation cannot be changed");
    }

    @Override
    public void remove(byte[] key) {
        throw new UnsupportedOperationException("A generation cannot be changed");
    }
}
