package dev.openrec.stream.state;

import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Durable keys and values, in the order of their keys' unsigned bytes. */
public interface KeyValues {
    byte @Nullable [] get(byte[] key);

    /** The first keys from {@code from} up to, but not including, {@code to}. */
    List<byte[]> keys(byte[] from, byte[] to, int limit);

    /** Makes all the changes durable, or none. An empty optional removes its key. */
    void commit(SortedMap<byte[], Optional<byte[]>> changes);

    /** Removes everything, or nothing. */
    void clear();
}
