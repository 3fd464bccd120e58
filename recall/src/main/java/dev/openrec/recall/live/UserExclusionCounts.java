package dev.openrec.recall.live;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.runner.state.BufferedStateStore;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * How many live events of a user have raised each ban. A list asks about dozens of names that are not there, so each user
 * also has a small sieve of those ever raised, which answers most of that in one read.
 */
record UserExclusionCounts(BufferedStateStore store) {
    private static final int FILTER_BITS = 1024;

    void change(String userId, Set<String> names, int sign) {
        for (String name : names) {
            byte[] key = keyOf(userId).text(name).toBytes();
            byte[] stored = store.get(key);
            long count = sign + (stored == null ? 0 : new ByteReader(stored).number());
            if (count == 0) {
                store.remove(key);
            } else {
                store.put(key, new ByteWriter().number(count).toBytes());
            }
        }
        if (sign > 0 && !names.isEmpty()) {
            BitSet sieve = filterOf(userId);
            names.forEach(name -> sieve.set(bitOf(name)));
            store.put(keyOf(userId).toBytes(), sieve.toByteArray());
        }
    }

    /** From any thread, while nothing changes the state. */
    Predicate<String> exclusionsOf(String userId) {
        BitSet sieve = filterOf(userId);
        return name ->
                sieve.get(bitOf(name)) && store.get(keyOf(userId).text(name).toBytes()) != null;
    }

    private BitSet filterOf(String userId) {
        return BitSet.valueOf(requireNonNullElse(store.get(keyOf(userId).toBytes()), BufferedStateStore.EMPTY));
    }

    /** The language fixes a string's hash, so it can be stored. */
    private static int bitOf(String name) {
        return Math.floorMod(name.hashCode(), FILTER_BITS);
    }

    private static ByteWriter keyOf(String userId) {
        return StateKeyPrefix.BANS.key().text(userId);
    }
}
