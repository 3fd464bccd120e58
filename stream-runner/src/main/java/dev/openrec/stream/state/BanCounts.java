package dev.openrec.stream.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.stream.records.Space;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * How many live events of a user have raised each ban. A list asks about dozens of names that are not there, so each user
 * also has a small sieve of those ever raised, which answers most of that in one read.
 */
record BanCounts(Staged store) {
    private static final int SIEVE_BITS = 1024;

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
            BitSet sieve = sieveOf(userId);
            names.forEach(name -> sieve.set(bitOf(name)));
            store.put(keyOf(userId).toBytes(), sieve.toByteArray());
        }
    }

    /** From any thread, while nothing changes the state. */
    Predicate<String> raisedBy(String userId) {
        BitSet sieve = sieveOf(userId);
        return name ->
                sieve.get(bitOf(name)) && store.get(keyOf(userId).text(name).toBytes()) != null;
    }

    private BitSet sieveOf(String userId) {
        return BitSet.valueOf(requireNonNullElse(store.get(keyOf(userId).toBytes()), Staged.NOTHING));
    }

    /** The language fixes a string's hash, so it can be stored. */
    private static int bitOf(String name) {
        return Math.floorMod(name.hashCode(), SIEVE_BITS);
    }

    private static ByteWriter keyOf(String userId) {
        return Space.BANS.key().text(userId);
    }
}
