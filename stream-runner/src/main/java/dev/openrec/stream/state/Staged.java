package dev.openrec.stream.state;

import dev.openrec.stream.records.Space;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.RandomAccess;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The durable keys and values, seen through the changes made since the last commit. Several threads may read at once. */
final class Staged {
    static final byte[] NOTHING = {};
    private static final int ENTRY_OVERHEAD_BYTES = 120;

    private final KeyValues durable;
    private final Map<Change, Change> changes = new HashMap<>();

    /** Those of the changes that are in {@link Space#isListed} spaces. */
    private final NavigableMap<byte[], Change> listed = new TreeMap<>(Arrays::compareUnsigned);

    /** By space, in the order that they came. That is nearly sorted for some, and close together in memory for all. */
    private final Map<Space, List<Change>> bySpace = new EnumMap<>(Space.class);

    /** Committed records that snapshots have read. */
    private final Map<Change, Change> cached = new ConcurrentHashMap<>();

    private final AtomicLong cachedBytes = new AtomicLong();
    private final long cacheRoom;
    private long changedBytes;

    /** Equal to any other change of its key. */
    static final class Change implements Comparable<Change> {
        final byte[] key;
        final int hash;
        byte @Nullable [] value;

        /** The key's first bytes, so that sorting seldom has to fetch it. */
        long prefix;

        Change(byte[] key, byte @Nullable [] value) {
            this.key = key;
            this.value = value;
            this.hash = Arrays.hashCode(key);
            for (int i = 0; i < Long.BYTES; i++) {
                prefix = prefix << Byte.SIZE | (i < key.length ? Byte.toUnsignedInt(key[i]) : 0);
            }
        }

        /** Roughly what it takes in memory. */
        long bytes() {
            return (long) ENTRY_OVERHEAD_BYTES + key.length + (value == null ? 0 : value.length);
        }

        @Override
        public int compareTo(Change other) {
            return prefix != other.prefix
                    ? Long.compareUnsigned(prefix, other.prefix)
                    : Arrays.compareUnsigned(key, other.key);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Change change && Arrays.equals(key, change.key);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    /** Makes each entry only when it is asked for, since a commit has hundreds of thousands. */
    private static final class Entries extends AbstractList<KeyValues.Entry> implements RandomAccess {
        private final Change[] sorted;

        Entries(Change[] sorted) {
            this.sorted = sorted;
        }

        @Override
        public KeyValues.Entry get(int index) {
            return entryOf(sorted[index]);
        }

        @Override
        public int size() {
            return sorted.length;
        }
    }

    Staged(KeyValues durable, long cacheRoom) {
        this.cacheRoom = cacheRoom;
        this.durable = durable;
    }

    byte @Nullable [] get(byte[] key) {
        Change known = inMemory(new Change(key, null));
        return known != null ? known.value : durable.get(key);
    }

    /** As {@link #get}, for a record that may well be read again. */
    byte @Nullable [] getAndCache(byte[] key) {
        Change wanted = new Change(key, null);
        Change known = inMemory(wanted);
        if (known != null) {
            return known.value;
        }
        wanted.value = durable.get(key);
        if (cachedBytes.addAndGet(wanted.bytes()) > cacheRoom) {
            makeRoomInCache();
        }
        cached.put(wanted, wanted);
        return wanted.value;
    }

    /** What the last commit left. */
    byte @Nullable [] committed(byte[] key) {
        return durable.get(key);
    }

    /** As {@link #get}, given what {@link #committed} has said. */
    byte @Nullable [] get(byte[] key, byte @Nullable [] committed) {
        Change changed = changes.get(new Change(key, null));
        return changed != null ? changed.value : committed;
    }

    void put(byte[] key, byte[] value) {
        add(new Change(key, value));
    }

    void remove(byte[] key) {
        add(new Change(key, null));
    }

    /** The first keys from {@code from} up to, but not including, {@code to}. */
    List<byte[]> keys(byte[] from, byte[] to, int limit) {
        return scan(from, to).next(limit);
    }

    /** Goes through a range, a page at a time. A new key shows before its commit only if its space is listed. */
    Scan scan(byte[] from, byte[] to) {
        return new Scan(from, to);
    }

    /** The keys of a space that have changed since the last commit. A {@link #scan} may not show the new ones. */
    Stream<byte[]> changedKeys(Space space) {
        return bySpace.getOrDefault(space, List.of()).stream().map(change -> change.key);
    }

    /** Roughly what the changes take in memory. */
    long changedBytes() {
        return changedBytes;
    }

    void commit() {
        Parallel.map(List.copyOf(bySpace.values()), space -> {
            space.sort(null);
            return space;
        });
        Change[] sorted = bySpace.values().stream().flatMap(List::stream).toArray(Change[]::new);
        durable.commit(new Entries(sorted));
        for (Change record : cached.keySet()) {
            Change changed = changes.getOrDefault(record, record);
            cachedBytes.addAndGet(changed.bytes() - record.bytes());
            record.value = changed.value;
        }
        changes.clear();
        bySpace.clear();
        listed.clear();
        changedBytes = 0;
    }

    void awaitDurable() {
        durable.awaitDurable();
    }

    void add(Change change) {
        Change earlier = changes.putIfAbsent(change, change);
        if (earlier != null) {
            changedBytes += change.bytes() - earlier.bytes();
            earlier.value = change.value;
            return;
        }
        changedBytes += change.bytes();
        Space space = Space.tagged(change.key[0]);
        bySpace.computeIfAbsent(space, absent -> new ArrayList<>()).add(change);
        if (space.isListed()) {
            listed.put(change.key, change);
        }
    }

    private @Nullable Change inMemory(Change wanted) {
        Change changed = changes.get(wanted);
        return changed != null ? changed : cached.get(wanted);
    }

    /** Drops a quarter at random. Those in use come back at once, and no flush has to read them all again. */
    private synchronized void makeRoomInCache() {
        if (cachedBytes.get() > cacheRoom) {
            cached.keySet().removeIf(record -> ThreadLocalRandom.current().nextInt(4) == 0);
            cachedBytes.set(cached.keySet().stream().mapToLong(Change::bytes).sum());
        }
    }

    private static KeyValues.Entry entryOf(Change change) {
        return new KeyValues.Entry(change.key, change.value);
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
            return nextEntries(limit).stream().map(KeyValues.Entry::key).toList();
        }

        /** Empty at the end. Every entry has a value. */
        List<KeyValues.Entry> nextEntries(int limit) {
            List<KeyValues.Entry> found = new ArrayList<>();
            for (byte[] next = from; found.size() < limit; ) {
                List<KeyValues.Entry> page = durable.entries(next, to, limit);
                for (KeyValues.Entry entry : page) {
                    Change changed = changes.get(new Change(entry.key(), null));
                    if (changed == null) {
                        found.add(entry);
                    } else if (changed.value != null && !listed.containsKey(entry.key())) {
                        found.add(entryOf(changed));
                    }
                }
                if (page.size() < limit) {
                    break;
                }
                next = after(page.get(limit - 1).key());
            }
            listed.subMap(from, to).values().stream()
                    .filter(change -> change.value != null)
                    .limit(limit)
                    .forEach(change -> found.add(entryOf(change)));
            found.sort(Comparator.comparing(KeyValues.Entry::key, Arrays::compareUnsigned));
            List<KeyValues.Entry> page = found.subList(0, Math.min(limit, found.size()));
            if (!page.isEmpty()) {
                from = after(page.get(page.size() - 1).key());
            }
            return page;
        }
    }
}
