package dev.openrec.history.sorted;

import dev.openrec.core.Digests;
import java.util.Arrays;

/** A Bloom filter of one block's keys. It lets a lookup skip about 99% of the blocks that lack its key. */
final class BlockBloomFilter {
    private static final int BITS_PER_KEY = 10;
    private static final int PROBES = 5;

    private long[] hashes = new long[64];
    private int keys;

    void add(byte[] key) {
        hashes = keys < hashes.length ? hashes : Arrays.copyOf(hashes, 2 * keys);
        hashes[keys++] = hashOf(key);
    }

    /** Returns the filter of the keys that were added since the last call. */
    byte[] finish() {
        byte[] filter = new byte[1 + keys * BITS_PER_KEY / Byte.SIZE];
        for (int key = 0; key < keys; key++) {
            for (int probe = 0; probe < PROBES; probe++) {
                int bit = bitFor(hashes[key], probe, filter);
                filter[bit / Byte.SIZE] |= (byte) (1 << (bit % Byte.SIZE));
            }
        }
        keys = 0;
        return filter;
    }

    static boolean mightContain(byte[] filter, byte[] key) {
        long hash = hashOf(key);
        for (int probe = 0; probe < PROBES; probe++) {
            int bit = bitFor(hash, probe, filter);
            if ((filter[bit / Byte.SIZE] & (1 << (bit % Byte.SIZE))) == 0) {
                return false;
            }
        }
        return true;
    }

    private static long hashOf(byte[] key) {
        return Digests.mix(Arrays.hashCode(key));
    }

    private static int bitFor(long hash, int probe, byte[] filter) {
        int combined = (int) hash + probe * (int) (hash >>> Integer.SIZE);
        return (int) ((Integer.toUnsignedLong(combined) * filter.length * Byte.SIZE) >>> Integer.SIZE);
    }
}
