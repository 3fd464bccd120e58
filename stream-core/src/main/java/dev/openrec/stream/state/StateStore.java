package dev.openrec.stream.state;

import org.jspecify.annotations.Nullable;

/** Keys and values that an engine supplies. Nothing here reads a change of its own back, so those may be put off. */
public interface StateStore {
    /** Raise it with any change to a key, a value or what is counted: every engine's state is then made again. */
    int FORMAT = 3;

    byte @Nullable [] get(byte[] key);

    void put(byte[] key, byte[] value);

    void remove(byte[] key);
}
