package dev.openrec.runner.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import dev.openrec.stream.listener.ListenerState;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.DurableKeyValueStore.Entry;
import dev.openrec.stream.state.ParallelTasks;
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
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the state's changes in memory until the next commit, in front of the durable store. Reads see the buffered
 * changes. Several threads may read at once, as long as none writes.
 */
final class BufferedStateStore implements ListenerState {
    static final byte[] EMPTY = {};
    private static final int ENTRY_OVERHEAD_BYTES = 120;
    private static final int CACHE_OVERHEAD_BYTES = 50;

    private final DurableKeyValueStore durable;
    private final Map<Change, Change> changes = new HashMap<>();

    /** The changes whose prefix {@link StateKeyPrefix#isScannedBetweenCommits}. */
    private final NavigableMap<byte[], Change> sortedChanges = new TreeMap<>(Arrays::compareUnsigned);

    /** All changes, in order of arrival. That order is quick to sort, because it follows the layout in memory. */
    private final Map<StateKeyPrefix, List<Change>> changesByPrefix = new EnumMap<>(StateKeyPrefix.class);

    /** Committed records that snapshots have read. */
    private final Cache<Change, Change> cached;

    private long changedBytes;

    /** A key with its new value, or with null for a removal. Changes are equal if their keys are. */
    static final class Change implements Comparable<Change> {
        private static final int HASH_MULTIPLIER = 0x9E3779B1;

        final byte[] key;
        final int hash;
        byte @Nullable [] value;

        /** The key's first eight bytes, so that sorting seldom has to read the key's array. */
        long keyStart;

        Change(byte[] key, byte @Nullable [] value) {
            this.key = key;
            this.value = value;
            // Arrays.hashCode multiplies by 31, so keys that differ only in a number at their end would often collide.
            int product = 0;
            for (byte next : key) {
                product = (product + next) * HASH_MULTIPLIER;
            }
            this.hash = product;
            for (int i = 0; i < Long.BYTES; i++) {
                keyStart = keyStart << Byte.SIZE | (i < key.length ? Byte.toUnsignedInt(key[i]) : 0);
            }
        }

        /** Roughly the memory that this change takes. */
        int bytes() {
            return ENTRY_OVERHEAD_BYTES + key.length + (value == null ? 0 : value.length);
        }

        @Override
        public int compareTo(Change other) {
            return keyStart != other.keyStart
                    ? Long.compareUnsigned(keyStart, other.keyStart)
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

    /** Creates each entry only when it is read, since a commit has hundreds of thousands. */
    private static final class LazyEntries extends AbstractList<Entry> implements RandomAccess {
        private final Change[] sorted;

        LazyEntries(Change[] sorted) {
            this.sorted = sorted;
        }

        @Override
        public Entry get(int index) {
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
                .weigher((Change key, Change record) -> CACHE_OVERHEAD_BYTES + record.bytes())
                .executor(Runnable::run)
                .build();
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        Change wanted = new Change(key, null);
        Change changed = changes.get(wanted);
        Change known = changed != null ? changed : cached.policy().getIfPresentQuietly(wanted);
        return known != null ? known.value : durable.get(key);
    }

    /** Like {@link #get}, but caches the record for later reads. */
    byte @Nullable [] getAndCache(byte[] key) {
        Change wanted = new Change(key, null);
        Change changed = changes.get(wanted);
        Change known = changed != null ? changed : cached.getIfPresent(wanted);
        if (known != null) {
            return known.value;
        }
        wanted.value = durable.get(key);
        cached.put(wanted, wanted);
        return wanted.value;
    }

    /** Reads the key's value as of the last commit, ignoring buffered changes. */
    byte @Nullable [] committed(byte[] key) {
        return durable.get(key);
    }

    /** Like {@link #get}, but uses an earlier result of {@link #committed} in place of a read from disk. */
    byte @Nullable [] get(byte[] key, byte @Nullable [] committed) {
        Change changed = changes.get(new Change(key, null));
        return changed != null ? changed.value : committed;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        add(new Change(key, value));
    }

    @Override
    public void remove(byte[] key) {
        add(new Change(key, null));
    }

    /**
     * Scans from {@code from} up to, but not including, {@code to}. A key that was added since the last commit is seen
     * only if its prefix {@link StateKeyPrefix#isScannedBetweenCommits}.
     */
    Scan scan(byte[] from, byte[] to) {
        return new Scan(from, to);
    }

    Scan scan(StateKeyPrefix prefix) {
        return scan(prefix.start(), prefix.end());
    }

    @Override
    public IntFunction<List<Entry>> scanIndex() {
        return scan(StateKeyPrefix.LISTENER_INDEX)::nextEntries;
    }

    @Override
    public <T> void updateInParallel(List<T> inputs, BiConsumer<T, StateStore> update) {
        List<StateWriteBatch> batches = ParallelTasks.map(inputs, input -> {
            StateWriteBatch batch = new StateWriteBatch(this::get);
            update.accept(input, batch);
            return batch;
        });
        batches.forEach(batch -> batch.applyTo(this));
    }

    /** The keys with this prefix that have changed since the last commit, including those that a scan misses. */
    Stream<byte[]> changedKeys(StateKeyPrefix prefix) {
        return changesByPrefix.getOrDefault(prefix, List.of()).stream().map(change -> change.key);
    }

    /** Roughly what the changes take in memory. */
    long changedBytes() {
        return changedBytes;
    }

    void commit() {
        ParallelTasks.map(List.copyOf(changesByPrefix.values()), ofPrefix -> {
            ofPrefix.sort(null);
            return ofPrefix;
        });
        Change[] sorted =
                changesByPrefix.values().stream().flatMap(List::stream).toArray(Change[]::new);
        durable.commit(new LazyEntries(sorted));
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

    /** The keys must not have been read or changed before. */
    void load(List<DurableKeyValueStore.SortedRun> runs) {
        durable.load(runs);
    }

    void prefetch(StateKeyPrefix first, StateKeyPrefix last) {
        durable.prefetch(first.start(), last.end());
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
        StateKeyPrefix prefix = StateKeyPrefix.ofTag(change.key[0]);
        changesByPrefix.computeIfAbsent(prefix, absent -> new ArrayList<>()).add(change);
        if (prefix.isScannedBetweenCommits()) {
            sortedChanges.put(change.key, change);
        }
    }

    private static Entry entryOf(Change change) {
        return new Entry(change.key, change.value);
    }

    private static byte[] after(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** Reads a key range in pages. It holds no iterator open, so the state may change between pages. */
    final class Scan {
        static final int PAGE = 1000;

        private final byte[] to;
        private byte[] from;

        private Scan(byte[] from, byte[] to) {
            this.from = from;
            this.to = to;
        }

        /** Reads the entries lazily, so many at a time. The caller may change the state between entries. */
        Stream<Entry> stream(int pageSize) {
            return Stream.generate(() -> nextEntries(pageSize))
                    .takeWhile(page -> !page.isEmpty())
                    .flatMap(List::stream);
        }

        void forEach(Consumer<Entry> action) {
            stream(PAGE).forEach(action);
        }

        /** The next page, which is empty at the end of the range. Every entry has a value. */
        List<Entry> nextEntries(int limit) {
            List<Entry> found = new ArrayList<>();
            for (byte[] next = from; found.size() < limit; ) {
                List<Entry> page = durable.entries(next, to, limit);
                for (Entry entry : page) {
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
            found.sort(Comparator.comparing(Entry::key, Arrays::compareUnsigned));
            List<Entry> page = found.subList(0, Math.min(limit, found.size()));
            if (!page.isEmpty()) {
                from = after(page.get(page.size() - 1).key());
            }
            return page;
        }
    }
}
