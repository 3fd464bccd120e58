package dev.openrec.history.tables;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileRewriter;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.OffsetMap;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedFileFolder;
import dev.openrec.history.sorted.SortedFileWriter;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableReader;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the history files that a chain of generations has read, so that a {@link HistoryLinePosition} is short. A file
 * keeps its number after compaction has merged it into another, and after it has been rewritten.
 *
 * @param count how many numbers have been given out
 */
public record SourceFileTable(SortedTable table, long count) implements Serializable {
    public static final SourceFileTable EMPTY = new SourceFileTable(SortedTable.EMPTY, 0);

    /**
     * Where the lines of a numbered file are.
     *
     * @param file as it was listed. Its path alone is ambiguous, since compaction frees the path for a new file.
     * @param length no line of the numbered file starts at or after this offset
     * @param offsets takes a position in the numbered file to one in {@code file}
     */
    record SourceFile(HistoryFile file, long length, OffsetMap offsets) {
        static SourceFile read(byte[] value) {
            ByteReader in = new ByteReader(value);
            HistoryFile file = new HistoryFile(in.text(), in.number(), in.number());
            return in.hasMore()
                    ? new SourceFile(file, in.number(), OffsetMap.read(in))
                    : new SourceFile(
                            file,
                            HistoryFileSlice.isCompressed(file) ? Long.MAX_VALUE : file.size(),
                            OffsetMap.IDENTITY);
        }

        byte[] after(HistoryFileRewriter.Rewrite rewrite) {
            OffsetMap inReplaced = OffsetMap.of(
                    rewrite.replaced().sinceRewrites().originOf(file).orElseThrow());
            return offsets.andThen(inReplaced, length)
                    .andThen(rewrite.offsets(), length)
                    .write(valueOf(rewrite.replacement()).number(length))
                    .toBytes();
        }
    }

    /** Gives the files the next numbers, starting at {@link #count}. */
    public SourceFileTable withAdded(List<HistoryFile> files, SortedFileFolder folder) throws IOException {
        long number = count;
        try (SortedFileWriter writer = new SortedFileWriter(folder, "sources")) {
            for (HistoryFile file : files) {
                writer.append(new SortedEntry(keyOf(number++), valueOf(file).toBytes()));
            }
            return new SourceFileTable(table.withDelta(writer.finish()).mergedIfDue(1, folder, "sources"), number);
        }
    }

    /** Forgets the files with these paths. No position may point into them. */
    public SourceFileTable without(Set<String> paths, SortedFileFolder folder) throws IOException {
        return changed(
                folder, value -> paths.contains(SourceFile.read(value).file.path()) ? null : value);
    }

    /** Makes the numbers of the replaced files point into their replacements. */
    public SourceFileTable after(List<HistoryFileRewriter.Rewrite> rewrites, SortedFileFolder folder)
            throws IOException {
        Map<HistoryFile, HistoryFileRewriter.Rewrite> byFile = new HashMap<>();
        rewrites.forEach(
                rewrite -> rewrite.replaced().sinceRewrites().files().forEach(file -> byFile.put(file, rewrite)));
        return changed(folder, value -> {
            SourceFile source = SourceFile.read(value);
            HistoryFileRewriter.Rewrite rewrite = byFile.get(source.file);
            return rewrite == null ? value : source.after(rewrite);
        });
    }

    static SourceFile fileOf(long number, SortedTableReader table) {
        return SourceFile.read(requireNonNull(table.get(keyOf(number))));
    }

    private SourceFileTable changed(SortedFileFolder folder, Function<byte[], byte @Nullable []> change)
            throws IOException {
        try (SortedTableReader all = new SortedTableReader(folder.root(), table)) {
            Iterator<SortedEntry> entries = PeekingIterator.filtering(
                    PeekingIterator.mapping(
                            all.scanAll(), entry -> new SortedEntry(entry.key(), change.apply(entry.presentValue()))),
                    entry -> entry.value() != null);
            return new SourceFileTable(
                    SortedTable.EMPTY.withDelta(SortedFileWriter.write(entries, folder, "sources")), count);
        }
    }

    private static ByteWriter valueOf(HistoryFile file) {
        return new ByteWriter().text(file.path()).number(file.size()).number(file.modifiedMillis());
    }

    private static byte[] keyOf(long number) {
        return new ByteWriter().fixed(number).toBytes();
    }
}
