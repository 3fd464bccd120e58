package dev.openrec.runner.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.ParallelTasks;
import dev.openrec.stream.state.StateKeyPrefix;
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
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The durable keys and values, seen through the changes made since the last commit. Several threads may read at once. */
public final class BufferedStateStore {
    public static final byte[] EMPTY = {};
    private static final int ENTRY_OVERHEAD_BYTES = 120;

    private final DurableKeyValueStore durable;
    private final Map<Change, Change> changes = new HashMap<>();

    /** Those of the changes that are in {@link StateKeyPrefix#isScannedBetweenCommits} spaces. */
    private final NavigableMap<byte[], Change> sortedChanges = new TreeMap<>(Arrays::compareUnsigned);

    /** By space, in the order that they came. That is nearly sorted for some, and close together in memory for all. */
    private final Map<StateKeyPrefix, List<Change>> changesByPrefix = new EnumMap<>(StateKeyPrefix.class);

    /** Committed records that snapshots have read. */
    private final Cache<Change, Change> cached;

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
        int bytes() {
            return ENTRY_OVERHEAD_BYTES + key.length + (value == null ? 0 : value.length);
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
    private static final class Entries extends AbstractList<DurableKeyValueStore.Entry> implements RandomAccess {
        private final Change[] sorted;

        Entries(Change[] sorted) {
            this.sorted = sorted;
        }

        @Override
        public DurableKeyValueStore.Entry get(int index) {
            return entryOf(sorted[index]);
        }

        @Override
        public int size() {
            return sorted.length;
        }
    }

    BufferedStateStore(DurableKeyValueStore durable, long maxCacheBytes) {
        this.durable = durable;
        this.cached = Caffeine.newBuilder()
                .maximumWeight(maxCacheBytes)
                .weigher((Change key, Change record) -> record.bytes())
                .executor(Runnable::run)
                .build();
    }

    public byte @Nullable [] get(byte[] key) {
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

    public void put(byte[] key, byte[] value) {
        add(new Change(key, value));
    }

    public void remove(byte[] key) {
        add(new Change(key, null));
    }

    /** The first keys from {@code from} up to, but not including, {@code to}. */
    List<byte[]> keys(byte[] from, byte[] to, int limit) {
        return scan(from, to).next(limit);
    }

    /** Goes through a range, a page at a time. A new key shows before its commit only if its space is listed. */
    public Scan scan(byte[] from, byte[] to) {
        return new Scan(from, to);
    }

    Scan scan(StateKeyPrefix prefix) {
        return scan(prefix.start(), prefix.end());
    }

    /** The keys of a space that have changed since the last commit. A {@link #scan} may not show the new ones. */
    Stream<byte[]> changedKeys(StateKeyPrefix space) {
        return changesByPrefix.getOrDefault(space, List.of()).stream().map(change -> change.key);
    }

    /** Roughly what the changes take in memory. */
    long changedBytes() {
        return changedBytes;
    }

    void commit() {
        ParallelTasks.map(List.copyOf(changesByPrefix.values()), space -> {
            space.sort(null);
            return space;
        });
        Change[] sorted =
                changesByPrefix.values().stream().flatMap(List::stream).toArray(Change[]::new);
        durable.commit(new Entries(sorted));
        for (Change record : cached.asMap().keySet()) {
            Change changed = changes.get(record);
            if (changed != null) {
                record.value = changed.value;
                // Putting the record again updates its weight.
                cached.put(record, record);
            }
        }
        changes.clear();
        changesByPrefix.clear();
        sortedChanges.clear();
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
        StateKeyPrefix space = StateKeyPrefix.ofTag(change.key[0]);
        changesByPrefix.computeIfAbsent(space, absent -> new ArrayList<>()).add(change);
        if (space.isScannedBetweenCommits()) {
            sortedChanges.put(change.key, change);
        }
    }

    private @Nullable Change inMemory(Change wanted) {
        Change changed = changes.get(wanted);
        return changed != null ? changed : cached.getIfPresent(wanted);
    }

    private static DurableKeyValueStore.Entry entryOf(Change change) {
        return new DurableKeyValueStore.Entry(change.key, change.value);
    }

    private static byte[] after(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** Holds nothing open between pages, so the state may change meanwhile. */
    public final class Scan {
        private static final int PAGE = 1000;

        private final byte[] to;
        private byte[] from;

        private Scan(byte[] from, byte[] to) {
            this.from = from;
            this.to = to;
        }

        /** The action may change the state. */
        void forEach(Consumer<DurableKeyValueStore.Entry> action) {
            for (var page = nextEntries(PAGE); !page.isEmpty(); page = nextEntries(PAGE)) {
                page.forEach(action);
            }
        }

        /** Empty at the end. */
        List<byte[]> next(int limit) {
            return nextEntries(limit).stream()
                    .map(DurableKeyValueStore.Entry::key)
                    .toList();
        }

        /** Empty at the end. Every entry has a value. */
        public List<DurableKeyValueStore.Entry> nextEntries(int limit) {
            List<DurableKeyValueStore.Entry> found = new ArrayList<>();
            for (byte[] next = from; found.size() < limit; ) {
                List<DurableKeyValueStore.Entry> page = durable.entries(next, to, limit);
                for (DurableKeyValueStore.Entry entry : page) {
                    Change changed = changes.get(new Change(entry.key(), null));
                    if (changed == null) {
                        found.add(entry);
                    } else if (changed.value != null && !sortedChanges.containsKey(entry.key())) {
                        found.add(entryOf(changed));
                    }
                }
                if (page.size() < limit) {
                    break;
                }
                next = after(page.get(limit - 1).key());
            }
            sortedChanges.subMap(from, to).values().stream()
                    .filter(change -> change.value != null)
                    .limit(limit)
                    .forEach(change -> found.add(entryOf(change)));
            found.sort(Comparator.comparing(DurableKeyValueStore.Entry::key, Arrays::compareUnsigned));
            List<DurableKeyValueStore.Entry> page = found.subList(0, Math.min(limit, found.size()));
            if (!page.isEmpty()) {
                from = after(page.get(page.size() - 1).key());
            }
            return page;
        }
    }
}
