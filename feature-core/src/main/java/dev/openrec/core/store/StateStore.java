package dev.openrec.core.store;

import org.jspecify.annotations.Nullable;

/** The key-value state that an engine supplies. No caller reads its own writes, so an engine may buffer them. */
public interface StateStore {
    /** Raise this with any change to a key, a value or a counting rule. Every engine then rebuilds its state. */
    int FORMAT = 9;

    byte @Nullable [] get(byte[] key);

    void put(byte[] key, byte[] value);

    void remove(byte[] key);
}
