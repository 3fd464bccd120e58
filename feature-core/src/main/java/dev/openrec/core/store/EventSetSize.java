package dev.openrec.core.store;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.RedisKeys;

/**
 * A state record that holds the number of an event set's members, so that a backfill can notice lost members without
 * reading any. Only generations keep these records. Every set that a mutation names has one, even if the set is empty.
 */
public record EventSetSize(String setKey, long members) {
    /** Returns the start of the state keys of all sets that have this {@linkplain RedisKeys.EventSetKey#ownerFor owner}. */
    public static byte[] prefixOf(String owner) {
        return StateKeyPrefix.EVENT_SET_SIZES.key().text(owner).toBytes();
    }

    public static EventSetSize read(byte[] key, byte[] record) {
        ByteReader in = StateKeyPrefix.readerAfterPrefix(key);
        return new EventSetSize(new RedisKeys.EventSetKey(in.text(), in.text()).key(), new ByteReader(record).number());
    }

    static void add(StateStore store, String setKey, long change) {
        byte[] key = keyOf(setKey);
        byte[] stored = store.get(key);
        if (stored == null || change != 0) {
            long before = stored == null ? 0 : new ByteReader(stored).number();
            store.put(key, new ByteWriter().number(before + change).toBytes());
        }
    }

    static void removeIfEmpty(StateStore store, String setKey) {
        byte[] stored = store.get(keyOf(setKey));
        if (stored != null && new ByteReader(stored).number() == 0) {
            store.remove(keyOf(setKey));
        }
    }

    private static byte[] keyOf(String setKey) {
        RedisKeys.EventSetKey set = RedisKeys.EventSetKey.of(setKey);
        return StateKeyPrefix.EVENT_SET_SIZES
                .key()
                .text(set.userId())
                .text(set.rest())
                .toBytes();
    }
}
