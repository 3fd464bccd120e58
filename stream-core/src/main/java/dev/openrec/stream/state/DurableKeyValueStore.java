package dev.openrec.stream.state;

import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A durable key-value store, sorted by the keys' unsigned bytes. Several threads may read at once. */
public interface DurableKeyValueStore extends AutoCloseable {
    /** {@code value} is null for a key that is removed. */
    record Entry(byte[] key, byte @Nullable [] value) {}

    /** Passes on keys and their values, in the order of the keys. */
    interface SortedRun {
        void writeTo(BiConsumer<byte[], byte[]> out);
    }

    byte @Nullable [] get(byte[] key);

    /** The first entries from {@code from} up to, but not including, {@code to}. */
    List<Entry> entries(byte[] from, byte[] to, int limit);

    /**
     * Writes the changes atomically. They must be sorted by key, with each key once. Reads see them at once, but a
     * crash may undo them until the next commit or {@link #awaitDurable} returns.
     */
    void commit(List<Entry> changes);

    void awaitDurable();

    /** Adds many entries durably, but not atomically. The runs' key ranges must not overlap, and any thread may read a run. */
    void load(List<SortedRun> runs);

    /** Says that most keys from {@code from} up to {@code to} will soon be read, so that the store can read ahead. */
    default void prefetch(byte[] from, byte[] to) {}

    /** Removes every entry, atomically. */
    void clear();

    /** Makes the store usable again after a failed call. If that call found corruption, the store is emptied. */
    default void recoverFromFailure() {}

    @Override
    default void close() {}
}
