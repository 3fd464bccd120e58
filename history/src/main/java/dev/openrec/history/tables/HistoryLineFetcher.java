package dev.openrec.history.tables;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistorySliceReader;
import dev.openrec.history.sorted.SortedTableReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the history lines at {@link HistoryLinePosition}s, also after their files have been merged or rewritten. Reading
 * positions in their order is fastest. Not thread-safe.
 */
public final class HistoryLineFetcher implements AutoCloseable {
    /** Up to this distance, skipping lines is cheaper than opening the file again. */
    private static final long MAX_SKIPPED_BYTES = 128 << 10;

    private final FileLocation history;
    private final SortedTableReader sources;
    private final Map<String, List<CompactionLineage>> lineagesByFolder = new HashMap<>();
    private final Map<Long, SourceFileTable.SourceFile> filesBySource = new HashMap<>();
    private final Map<HistoryFile, CompactionLineage.Origin> origins = new HashMap<>();
    private @Nullable HistorySliceReader reader;
    private @Nullable LineInFile lastRead;

    /** Where a line is now: in a file that history lists, at this byte. */
    public record LineInFile(HistoryFile file, long offset) {}

    /** {@code root} is the data folder. */
    public HistoryLineFetcher(FileLocation root, SourceFileTable sources, FileLocation history) {
        this.history = history;
        this.sources = new SortedTableReader(root, sources.table());
    }

    public LineInFile locate(HistoryLinePosition position) {
        SourceFileTable.SourceFile source =
                filesBySource.computeIfAbsent(position.source(), number -> SourceFileTable.fileOf(number, sources));
        CompactionLineage.Origin origin = origins.computeIfAbsent(source.file(), this::findOrigin);
        return new LineInFile(origin.file(), origin.offsetOf(source.offsets().apply(position.offset())));
    }

    /** Fails unless the line has the digest that the ledger has for it, since no job verifies an old file's checksum. */
    public Message readVerified(HistoryLinePosition position, long digest) {
        Message message = read(position);
        if (message.mutation().version().digest() != digest) {
            throw changedLine(locate(position));
        }
        return message;
    }

    /** Fails only if the line is no longer a valid message. */
    public Message read(HistoryLinePosition position) {
        LineInFile wanted = locate(position);
        if (reader == null || !canSkipTo(wanted, reader)) {
            closeReader();
            reader = new HistorySliceReader(HistoryFileSlice.toEndFrom(history, wanted.file, wanted.offset));
        }
        lastRead = wanted;
        TextLine line = reader.nextLine();
        while (line != null && reader.lineStart() < wanted.offset) {
            line = reader.nextLine();
        }
        try {
            if (line != null && reader.lineStart() == wanted.offset) {
                return Message.parse(line.bytes(), wanted.file.entityType());
            }
        } catch (RejectionException changed) {
            // The error below describes this case too.
        }
        throw changedLine(wanted);
    }

    @Override
    public void close() {
        sources.close();
        closeReader();
    }

    private OpenrecException changedLine(LineInFile place) {
        return new OpenrecException("The history file " + history.resolve(place.file.path())
                + " no longer has the message that it had at byte " + place.offset
                + ". 'openrec history inspect' looks for lost and damaged files.");
    }

    private boolean canSkipTo(LineInFile wanted, HistorySliceReader open) {
        return lastRead != null
                && lastRead.file.equals(wanted.file)
                && lastRead.offset < wanted.offset
                && (open.isCompressed() || wanted.offset - lastRead.offset <= MAX_SKIPPED_BYTES);
    }

    private CompactionLineage.Origin findOrigin(HistoryFile file) {
        return lineagesByFolder.computeIfAbsent(file.folder(), this::lineagesIn).stream()
                .flatMap(lineage -> lineage.sinceRewrites().originOf(file).stream())
                .findFirst()
                .orElseThrow(() -> new OutageException(
                        "The history file " + history.resolve(file.path()) + " has changed or gone"));
    }

    private List<CompactionLineage> lineagesIn(String folder) {
        try {
            return CompactionLineage.allIn(history, folder);
        } catch (IOException e) {
            throw new OutageException("Cannot list " + history.resolve(folder), e);
        }
    }

    private void closeReader() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
