package dev.openrec.history.tables;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.log.HistoryFile;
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

    /** Gives the files the next numbers, starting at {@link #count}. */
    public SourceFileTable withAdded(List<HistoryFile> files, SortedFileFolder folder) throws IOException {
        long number = count;
        try (SortedFileWriter writer = new SortedFileWriter(folder, "sources")) {
            for (HistoryFile file : files) {
                ByteWriter value =
                        new ByteWriter().text(file.path()).number(file.size()).number(file.modifiedMillis());
                writer.append(new SortedEntry(keyOf(number++), value.toBytes()));
            }
            return new SourceFileTable(table.withDelta(writer.finish()).mergedIfDue(1, folder, "sources"), number);
        }
    }

    /** Returns the file as it was listed. Its path alone is ambiguous, since compaction frees the path for a new file. */
    static HistoryFile fileOf(long number, SortedTableReader table) {
        ByteReader in = new ByteReader(requireNonNull(table.get(keyOf(number))));
        return new HistoryFile(in.text(), in.number(), in.number());
    }

    private static byte[] keyOf(long number) {
        return new ByteWriter().fixed(number).toBytes();
    }
}
