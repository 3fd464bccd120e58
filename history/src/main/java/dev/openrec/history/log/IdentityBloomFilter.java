package dev.openrec.history.log;

import java.io.Serializable;
import java.util.BitSet;

/** Remembers identities in bounded memory. It knows every one that was added, and mistakes a few others for those. */
public final class IdentityBloomFilter implements Serializable {
    private static final long HISTORY_BYTES_PER_BIT = 8;
    private static final int FEWEST_BITS = 1 << 16;
    private static final int MOST_BITS = 1 << 28;

    private final int size;
    private final BitSet bits = new BitSet();

    /** Large enough for the identities in this much history. */
    public IdentityBloomFilter(long historyBytes) {
        size = (int) Math.max(FEWEST_BITS, Math.min(MOST_BITS, historyBytes / HISTORY_BYTES_PER_BIT));
    }

    public void add(String identity) {
        bits.set(bitOf(identity));
    }

    /** The other must have been made for as much history. */
    public IdentityBloomFilter addAll(IdentityBloomFilter other) {
        bits.or(other.bits);
        return this;
    }

    public boolean mightContain(String identity) {
        return bits.get(bitOf(identity));
    }

    private int bitOf(String identity) {
        // Numbered ids have hash codes that lie close together.
        return (int) (((identity.hashCode() * 0x9E3779B97F4A7C15L) >>> 32) % size);
    }
}
