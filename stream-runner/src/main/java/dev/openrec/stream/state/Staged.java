package dev.openrec.stream.state;

import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The durable keys and values, seen through the changes made since the last commit. */
final class Staged {
    static final byte[] NOTHING = {};
    private static final int ENTRY_OVERHEAD_BYTES = 100;

    private final KeyValues durable;
    private final NavigableMap<byte[], Optional<byte[]>> changes = new TreeMap<>(Arrays::compareUnsigned);
    private long changedBytes;

    Staged(KeyValues durable) {
        this.durable = durable;
    }

    byte @Nullable [] get(byte[] key) {
        Optional<byte[]> changed = changes.get(key);
        return changed != null ? changed.orElse(null) : durable.get(key);
    }

    void put(byte[] key, byte[] value) {
        changes.put(key, Optional.of(value));
        changedBytes += ENTRY_OVERHEAD_BYTES + key.length + value.length;
    }

    void remove(byte[] key) {
        changes.put(key, Optional.empty());
        changedBytes += ENTRY_OVERHEAD_BYTES + key.length;
    }

    /** The first keys from {@code from} up to, but not including, {@code to}. */
    List<byte[]> keys(byte[] from, byte[] to, int limit) {
        Set<byte[]> found = new TreeSet<>(Arrays::compareUnsigned);
        for (byte[] next = from; found.size() < limit; ) {
            List<byte[]> page = durable.keys(next, to, limit);
            page.stream().filter(key -> !changes.containsKey(key)).forEach(found::add);
            if (page.size() < limit) {
                break;
            }
            next = after(page.get(limit - 1));
        }
        changes.subMap(from, to).entrySet().stream()
                .filter(change -> change.getValue().isPresent())
                .limit(limit)
                .forEach(change -> found.add(change.getKey()));
        return found.stream().limit(limit).toList();
    }

    /** Goes through a range, a page at a time. */
    Scan scan(byte[] from, byte[] to) {
        return new Scan(from, to);
    }

    /** Roughly what the changes take in memory. */
    long changedBytes() {
        return changedBytes;
    }

    void commit() {
        durable.commit(changes);
        changes.clear();
        changedBytes = 0;
    }

    private static byte[] after(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** Holds nothing open between pages, so the state may change meanwhile. */
    final class Scan {
        private final byte[] to;
        private byte[] from;

        private Scan(byte[] from, byte[] to) {
            this.from = from;
            this.to = to;
        }

        /** Empty at the end. */
        List<byte[]> next(int limit) {
            List<byte[]> page = keys(from, to, limit);
            if (!page.isEmpty()) {
                from = after(page.get(page.size() - 1));
            }
            return page;
        }
    }
}
