package dev.openrec.history.sorted;

import dev.openrec.core.store.StateStore;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects changes to a {@link SortedTable} in bounded memory, and writes them as one delta file. Reads see the
 * changes. Not thread-safe.
 */
public final class SortedTableEditor implements StateStore, Closeable {
    private static final int MAP_ENTRY_BYTES = 64;

    private final SortedTable table;
    private final SortedTableReader stored;
    private final long maxBytes;
    private final SpillFiles spills;

    /** Callers write mostly in key order, so the order of insertion is quick to sort. */
    private final Map<HashedKey, SortedEntry> changes = new LinkedHashMap<>();

    private final List<SortedEntry> writtenOnce = new ArrayList<>();
    private long bytes;

    /** It is comparable so that a hash map stays fast even if many keys have one hash. */
    private static final class HashedKey implements Comparable<HashedKey> {
        private final byte[] key;

        HashedKey(byte[] key) {
            this.key = key;
        }

        @Override
        public int compareTo(HashedKey other) {
            return Arrays.compare(key, other.key);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof HashedKey hashed && Arrays.equals(key, hashed.key);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(key);
        }
    }

    /** {@code root} is the data folder, and {@code scratch} a local folder for spill files. */
    public SortedTableEditor(FileLocation root, SortedTable table, File scratch, long maxBytes) {
        this.table = table;
        this.stored = new SortedTableReader(root, table);
        this.maxBytes = maxBytes;
        this.spills = new SpillFiles(scratch);
    }

    /** Returns a reader of the table without the changes. */
    public SortedTableReader unchanged() {
        return stored;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        SortedEntry changed = changes.get(new HashedKey(key));
        if (changed == null) {
            changed = spills.findLatest(key);
        }
        return changed != null ? changed.value() : stored.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        change(new SortedEntry(key, value));
    }

    /** Works as {@link #put}, but faster, for a key that this editor writes only once and does not read afterwards. */
    public void putOnce(byte[] key, byte[] value) {
        SortedEntry entry = new SortedEntry(key, value);
        writtenOnce.add(entry);
        addBytes(entry.heapBytes());
    }

    @Override
    public void remove(byte[] key) {
        change(new SortedEntry(key, null));
    }

    /** Removes the keys with this prefix that the unchanged table has. */
    public void removeStoredKeysWith(byte[] prefix) {
        stored.scan(prefix).forEachRemaining(entry -> remove(entry.key()));
    }

    /** Returns the table with the changes as its newest file. The editor must not be changed afterwards. */
    public SortedTable finish(SortedFileFolder folder, String namePrefix) throws IOException {
        List<PeekingIterator<SortedEntry>> newestFirst = spills.scansFollowedBy(sortedChanges());
        Collections.reverse(newestFirst);
        return table.withDelta(
                SortedFileWriter.write(MergingEntryIterator.firstOfEachKey(newestFirst), folder, namePrefix));
    }

    @Override
    public void close() throws IOException {
        changes.clear();
        writtenOnce.clear();
        stored.close();
        spills.close();
    }

    private void change(SortedEntry entry) {
        SortedEntry replaced = changes.put(new HashedKey(entry.key()), entry);
        addBytes(entry.heapBytes() + (replaced == null ? MAP_ENTRY_BYTES : -replaced.heapBytes()));
    }

    private void addBytes(int more) {
        bytes += more;
        if (bytes >= maxBytes) {
            spills.add(sortedChanges());
            changes.clear();
            writtenOnce.clear();
            bytes = 0;
        }
    }

    private List<SortedEntry> sortedChanges() {
        List<SortedEntry> sorted = new ArrayList<>(writtenOnce);
        sorted.addAll(changes.values());
        sorted.sort(SortedEntry.BY_KEY);
        return sorted;
    }
}
