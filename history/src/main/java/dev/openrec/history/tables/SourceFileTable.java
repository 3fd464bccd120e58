package dev.openrec.history.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedFileFolder;
import dev.openrec.history.sorted.SortedFileWriter;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableReader;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * Numbers the history files that a chain of generations has read, so that a {@link HistoryLinePosition} is short. A
 * file keeps its number after compaction has merged it into another.
 *
 * @param count how many files have a number
 */
public record SourceFileTable(SortedTable table, long count) implements Serializable {
    public static final SourceFileTable EMPTY = new SourceFileTable(SortedTable.EMPTY, 0);

    /** Gives the paths the next numbers, starting at {@link #count}. */
    public SourceFileTable withAdded(List<String> paths, SortedFileFolder folder) throws IOException {
        long number = count;
        try (SortedFileWriter writer = new SortedFileWriter(folder, "sources")) {
            for (String path : paths) {
                writer.append(new SortedEntry(keyOf(number++), path.getBytes(UTF_8)));
            }
            return new SourceFileTable(table.withDelta(writer.finish()).mergedIfDue(1, folder, "sources"), number);
        }
    }

    /** Returns the file's path, relative to the history folder. */
    static String pathOf(long number, SortedTableReader table) {
        return new String(requireNonNull(table.get(keyOf(number))), UTF_8);
    }

    private static byte[] keyOf(long number) {
        return new ByteWriter().fixed(number).toBytes();
    }
}
