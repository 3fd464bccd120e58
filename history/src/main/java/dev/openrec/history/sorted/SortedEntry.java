package dev.openrec.history.sorted;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A key and its value. Keys are ordered by their unsigned bytes.
 *
 * @param value null for a tombstone, which hides the key in a table's older files
 */
public record SortedEntry(byte[] key, byte @Nullable [] value) {
    public static final Comparator<SortedEntry> BY_KEY =
            (first, second) -> Arrays.compareUnsigned(first.key, second.key);

    private static final int OVERHEAD_BYTES = 80;

    /** Returns the value of an entry that is known not to be a tombstone. */
    public byte[] presentValue() {
        return requireNonNull(value);
    }

    public boolean hasPrefix(byte[] prefix) {
        return key.length >= prefix.length && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    }

    /** Estimates the memory that the entry takes. */
    int heapBytes() {
        return OVERHEAD_BYTES + key.length + (value == null ? 0 : value.length);
    }
}
