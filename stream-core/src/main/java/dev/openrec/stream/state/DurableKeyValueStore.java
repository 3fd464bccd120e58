package dev.openrec.stream.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Durable keys and values, in the order of their keys' unsigned bytes. Several threads may read at once. */
public interface DurableKeyValueStore extends AutoCloseable {
    /** {@code value} is null for a key that is removed. */
    record Entry(byte[] key, byte @Nullable [] value) {}

    byte @Nullable [] get(byte[] key);

    /** The first entries from {@code from} up to, but not including, {@code to}. */
    List<Entry> entries(byte[] from, byte[] to, int limit);

    /** Makes all the changes durable, or none. They come in order of key, each key once. Reads see them at once, but a crash may undo them until the next commit or {@link #awaitDurable}.
     */
    void commit(List<Entry> changes);

    void awaitDurable();

    /** Removes everything, or nothing. */
    void clear();

    /** Makes the store usable again after a failed call. If that call found damage, everything is removed. */
    default void recoverFromFailure() {}

    @Override
    default void close() {}
}
