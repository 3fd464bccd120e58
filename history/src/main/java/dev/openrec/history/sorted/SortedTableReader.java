package dev.openrec.history.sorted;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link SortedTable}, and opens its files on first use. Any method, and any iterator that it returns, throws a
 * {@link DamagedFileException} rather than return damaged data. Not thread-safe.
 */
public final class SortedTableReader implements AutoCloseable {
    private final FileLocation root;
    private final List<SortedFile> files;
    private final List<SortedFileReader> readers = new ArrayList<>();

    /** {@code root} is the data folder. */
    public SortedTableReader(FileLocation root, SortedTable table) {
        this.root = root;
        this.files = table.files();
    }

    public byte @Nullable [] get(byte[] key) {
        for (int file = 0; file < files.size(); file++) {
            SortedEntry found = reader(file).find(key);
            if (found != null) {
                return found.value();
            }
        }
        return null;
    }

    public PeekingIterator<SortedEntry> scanAll() {
        return scan(new byte[0]);
    }

    /** Returns the entries whose keys start with the prefix, in order. None is a tombstone. */
    public PeekingIterator<SortedEntry> scan(byte[] prefix) {
        return scan(prefix, prefix);
    }

    /** Like {@link #scan(byte[])}, but leaves out the keys below {@code from}, which must not be below the prefix. */
    public PeekingIterator<SortedEntry> scan(byte[] prefix, byte[] from) {
        PeekingIterator<SortedEntry> entries = scanWithTombstones(from);
        return PeekingIterator.generate(() -> {
            while (entries.hasNext() && entries.peek().hasPrefix(prefix)) {
                SortedEntry entry = entries.next();
                if (entry.value() != null) {
                    return entry;
                }
            }
            return null;
        });
    }

    @Override
    public void close() {
        readers.forEach(SortedFileReader::close);
        readers.clear();
    }

    PeekingIterator<SortedEntry> scanWithTombstones(byte[] from) {
        return MergingEntryIterator.firstOfEachKey(IntStream.range(0, files.size())
                .mapToObj(file -> reader(file).scanFrom(from))
                .toList());
    }

    private SortedFileReader reader(int file) {
        while (readers.size() <= file) {
            readers.add(new SortedFileReader(root, files.get(readers.size())));
        }
        return readers.get(file);
    }
}
