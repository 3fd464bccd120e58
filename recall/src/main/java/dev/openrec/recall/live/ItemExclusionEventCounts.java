package dev.openrec.recall.live;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Counts, for each user, the live events behind each of the user's exclusions. Computing a list looks up
 * dozens of exclusions that the user does not have, so each user also has a small Bloom filter that answers most of
 * those look-ups with one read.
 */
record ItemExclusionEventCounts(StateStore store) {
    private static final int FILTER_BITS = 1024;

    void add(String userId, Set<String> names) {
        if (!names.isEmpty()) {
            BitSet filter = filterOf(userId);
            for (String name : names) {
                adjustCount(userId, name, 1);
                filter.set(bitOf(name));
            }
            store.put(keyOf(userId).toBytes(), filter.toByteArray());
        }
    }

    void remove(String userId, Set<String> names) {
        names.forEach(name -> adjustCount(userId, name, -1));
    }

    /** Tests whether the user has a named exclusion. Any thread may use the result while the state is not changing. */
    Predicate<String> exclusionsOf(String userId) {
        BitSet filter = filterOf(userId);
        return name ->
                filter.get(bitOf(name)) && store.get(keyOf(userId).text(name).toBytes()) != null;
    }

    private void adjustCount(String userId, String name, long difference) {
        byte[] key = keyOf(userId).text(name).toBytes();
        byte[] stored = store.get(key);
        long count = difference + (stored == null ? 0 : new ByteReader(stored).number());
        if (count == 0) {
            store.remove(key);
        } else {
            store.put(key, new ByteWriter().number(count).toBytes());
        }
    }

    private BitSet filterOf(String userId) {
        byte[] stored = store.get(keyOf(userId).toBytes());
        return stored == null ? new BitSet() : BitSet.valueOf(stored);
    }

    /** Java specifies {@code String.hashCode}, so a stored filter stays valid in any JVM. */
    private static int bitOf(String name) {
        return Math.floorMod(name.hashCode(), FILTER_BITS);
    }

    private static ByteWriter keyOf(String userId) {
        return StateKeyPrefix.LISTENER_COUNTS.key().text(userId);
    }
}
