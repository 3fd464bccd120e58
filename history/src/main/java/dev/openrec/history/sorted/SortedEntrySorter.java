package dev.openrec.history.sorted;

import dev.openrec.history.files.PeekingIterator;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Sorts entries by key, and spills to disk when its memory is full. Entries with equal keys keep their order. */
public final class SortedEntrySorter implements Closeable {
    private final long maxBytes;
    private final SpillFiles spills;
    private final List<SortedEntry> buffer = new ArrayList<>();
    private long bytes;

    public SortedEntrySorter(File scratch, long maxBytes) {
        this.maxBytes = maxBytes;
        this.spills = new SpillFiles(scratch);
    }

    public void add(SortedEntry entry) {
        buffer.add(entry);
        bytes += entry.heapBytes();
        if (bytes >= maxBytes) {
            spills.add(PrefixSort.sorted(buffer));
            buffer.clear();
            bytes = 0;
        }
    }

    /** Nothing may be added afterwards. */
    public PeekingIterator<SortedEntry> sorted() {
        return MergingEntryIterator.all(spills.scansFollowedBy(PrefixSort.sorted(buffer)));
    }

    @Override
    public void close() throws IOException {
        buffer.clear();
        spills.close();
    }
}
