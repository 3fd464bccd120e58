package dev.openrec.history.sorted;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The temporary sorted files to which a task moves entries when its memory is full. Closing deletes them. */
final class SpillFiles implements Closeable {
    private final SortedFileFolder folder;
    private final List<SortedFile> files = new ArrayList<>();
    private final List<SortedFileReader> readers = new ArrayList<>();

    SpillFiles(File scratch) {
        folder = new SortedFileFolder(FileLocation.of(scratch), "spills");
    }

    void add(List<SortedEntry> sorted) {
        try {
            SortedFile file =
                    SortedFileWriter.write(sorted.iterator(), folder, "spill").orElseThrow();
            files.add(file);
            readers.add(new SortedFileReader(folder.root(), file));
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + folder.location(), e);
        }
    }

    /** Returns the entry of the latest file that has the key, or null. */
    @Nullable
    SortedEntry findLatest(byte[] key) {
        SortedEntry found = null;
        for (int file = readers.size() - 1; found == null && file >= 0; file--) {
            found = readers.get(file).find(key);
        }
        return found;
    }

    /** Returns a scan of each file, the oldest first, followed by the entries that are still in memory. */
    List<PeekingIterator<SortedEntry>> scansFollowedBy(List<SortedEntry> sorted) {
        List<PeekingIterator<SortedEntry>> scans = new ArrayList<>();
        readers.forEach(reader -> scans.add(reader.scanFrom(new byte[0])));
        scans.add(PeekingIterator.of(sorted.iterator()));
        return scans;
    }

    @Override
    public void close() throws IOException {
        readers.forEach(SortedFileReader::close);
        for (SortedFile file : files) {
            folder.root().resolve(file.path()).deleteRecursively();
        }
    }
}
