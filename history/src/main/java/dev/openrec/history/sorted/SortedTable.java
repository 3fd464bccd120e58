package dev.openrec.history.sorted;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A sorted map that is stored as a base file and the delta files that change it. A change adds a delta and leaves the
 * other files as they are, so several versions of a table can share them.
 *
 * @param files the newest first; the last one is the base
 */
public record SortedTable(List<SortedFile> files) implements Serializable {
    public static final SortedTable EMPTY = new SortedTable(List.of());

    /** Each delta adds to the cost of a lookup or a scan. */
    private static final int MAX_DELTAS = 5;

    public SortedTable withDelta(Optional<SortedFile> delta) {
        return new SortedTable(Stream.concat(delta.stream(), files.stream()).toList());
    }

    /**
     * Merges all files once the deltas are as large as {@code shareOfBase} times the base. Before that, it merges only
     * the newest deltas, and only if there are too many.
     */
    public SortedTable mergedIfDue(double shareOfBase, SortedFileFolder folder, String namePrefix) throws IOException {
        int deltas = files.size() - 1;
        if (deltas > 0
                && bytesOfNewest(deltas) >= shareOfBase * files.get(deltas).bytes()) {
            try (SortedTableReader all = new SortedTableReader(folder.root(), this)) {
                return EMPTY.withDelta(SortedFileWriter.write(all.scanAll(), folder, namePrefix));
            }
        }
        if (deltas <= MAX_DELTAS) {
            return this;
        }
        int newest = 2;
        while (newest < deltas && files.get(newest).bytes() <= 2 * bytesOfNewest(newest)) {
            newest++;
        }
        try (SortedTableReader some = new SortedTableReader(folder.root(), new SortedTable(files.subList(0, newest)))) {
            return new SortedTable(files.subList(newest, files.size()))
                    .withDelta(SortedFileWriter.write(some.scanWithTombstones(new byte[0]), folder, namePrefix));
        }
    }

    private long bytesOfNewest(int count) {
        return files.stream().limit(count).mapToLong(SortedFile::bytes).sum();
    }
}
