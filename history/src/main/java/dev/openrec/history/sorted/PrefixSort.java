package dev.openrec.history.sorted;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * Sorts entries by key, several bytes at a time. Comparing two entries reads four objects that are seldom in the CPU's
 * cache, so this sort packs the next bytes of each key, with the entry's index, into a long, and sorts the longs.
 * Entries with equal keys keep their order.
 */
final class PrefixSort {
    private static final int KEY_BYTES = 5;
    private static final int INDEX_BITS = Long.SIZE - KEY_BYTES * Byte.SIZE;
    private static final long INDEX_MASK = (1L << INDEX_BITS) - 1;

    /** Fewer entries than this, and keys that agree in more bytes than this, are sorted by comparing them. */
    private static final int MIN_ENTRIES = 8;

    private static final int MAX_DEPTH = 80;

    private final SortedEntry[] entries;
    private final SortedEntry[] moved;
    private final long[] packed;

    private PrefixSort(SortedEntry[] entries) {
        this.entries = entries;
        this.moved = new SortedEntry[entries.length];
        this.packed = new long[entries.length];
    }

    static List<SortedEntry> sorted(Collection<SortedEntry> unsorted) {
        SortedEntry[] entries = unsorted.toArray(SortedEntry[]::new);
        new PrefixSort(entries).sort(0, entries.length, 0);
        return Arrays.asList(entries);
    }

    /** The keys in the range must agree in their first {@code depth} bytes. */
    private void sort(int from, int to, int depth) {
        if (to - from < MIN_ENTRIES || to - from > INDEX_MASK || depth > MAX_DEPTH) {
            Arrays.sort(entries, from, to, SortedEntry.BY_KEY);
            return;
        }
        for (int at = from; at < to; at++) {
            // Flipping the sign bit makes the order of signed longs that of the unsigned bytes.
            packed[at] = (bytesAt(entries[at].key(), depth) << INDEX_BITS | (at - from)) ^ Long.MIN_VALUE;
        }
        Arrays.sort(packed, from, to);
        for (int at = from; at < to; at++) {
            moved[at] = entries[from + (int) (packed[at] & INDEX_MASK)];
        }
        System.arraycopy(moved, from, entries, from, to - from);
        for (int start = from, end = from + 1; start < to; start = end++) {
            while (end < to && packed[end] >>> INDEX_BITS == packed[start] >>> INDEX_BITS) {
                end++;
            }
            if (end - start > 1) {
                sort(start, end, depth + KEY_BYTES);
            }
        }
    }

    /** A key that ends earlier is padded with zeros. */
    private static long bytesAt(byte[] key, int from) {
        long bytes = 0;
        for (int at = from; at < from + KEY_BYTES; at++) {
            bytes = bytes << Byte.SIZE | (at < key.length ? Byte.toUnsignedInt(key[at]) : 0);
        }
        return bytes;
    }
}
