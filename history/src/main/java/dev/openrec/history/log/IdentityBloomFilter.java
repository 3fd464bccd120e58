package dev.openrec.history.log;

import java.io.Serializable;
import java.util.BitSet;

/** A Bloom filter of identities, with one hash function. It has a few false positives and no false negatives. */
public final class IdentityBloomFilter implements Serializable {
    private static final long HISTORY_BYTES_PER_BIT = 8;
    private static final int MIN_BITS = 1 << 16;
    private static final int MAX_BITS = 1 << 28;

    private final int size;
    private final BitSet bits = new BitSet();

    /** Sizes the filter for the identities in {@code historyBytes} of history. */
    public IdentityBloomFilter(long historyBytes) {
        size = (int) Math.max(MIN_BITS, Math.min(MAX_BITS, historyBytes / HISTORY_BYTES_PER_BIT));
    }

    public void add(String identity) {
        bits.set(bitOf(identity));
    }

    /** Both filters must have been created with the same {@code historyBytes}. */
    public IdentityBloomFilter addAll(IdentityBloomFilter other) {
        bits.or(other.bits);
        return this;
    }

    public boolean mightContain(String identity) {
        return bits.get(bitOf(identity));
    }

    private int bitOf(String identity) {
        // Sequential ids have hash codes that are close together. The multiplication spreads them out.
        return (int) (((identity.hashCode() * 0x9E3779B97F4A7C15L) >>> 32) % size);
    }
}
