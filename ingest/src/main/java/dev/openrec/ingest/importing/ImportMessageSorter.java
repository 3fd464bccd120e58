package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.delimited.GeneratedEventId;
import dev.openrec.ingest.importing.ImportRequest.EqualRows;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts checked records on disk, by partition. That keeps one history file open at a time, and brings equal rows
 * together so that they can be numbered, both in bounded memory.
 */
final class ImportMessageSorter implements Closeable {
    // A sort entry is the type, the day, the time, the row hash, the file and the line number, and then the message.
    private static final int HASH_AT = 1 + Integer.BYTES + Long.BYTES;
    private static final int HASH_BYTES = 16;
    private static final int FILE_AT = HASH_AT + HASH_BYTES;
    private static final int LINE_NUMBER_AT = FILE_AT + Integer.BYTES;
    private static final int MESSAGE_AT = LINE_NUMBER_AT + Long.BYTES;
    private static final byte[] NO_HASH = new byte[HASH_BYTES];
    private static final int RECORDS_PER_PROGRESS = 10_000;

    private final Instant now;
    private final ExternalSort sort;
    private long count;

    /** Takes each message with its final id. {@code file} is the index of the file that it came from. */
    interface Visitor {
        void visit(int file, EntityType type, LocalDate day, byte[] message) throws IOException;
    }

    ImportMessageSorter(File scratch, Instant now) throws IOException {
        this.now = now;
        this.sort = new ExternalSort(scratch);
    }

    /** {@code rowHash} is set for a row whose id was made from its cells. */
    void add(int file, Message message, TextLine line, @Nullable String rowHash) throws IOException {
        count++;
        sort.add(ByteBuffer.allocate(MESSAGE_AT + line.bytes().length)
                .put((byte) EntityType.ALL.indexOf(message.mutation().type()))
                .putInt((int) message.historyDay(now).toEpochDay())
                // Records with their own id keep the order of their files.
                .putLong(rowHash == null ? 0 : message.mutation().version().businessTime())
                .put(rowHash == null ? NO_HASH : HexFormat.of().parseHex(rowHash))
                .putInt(file)
                .putLong(line.number())
                .put(line.bytes())
                .array());
    }

    /** Ends the adding. It fails at the first equal rows in two files, if those are ambiguous. Returns how many rows repeat those of an overlapping file. */
    long forEach(List<InputFileSummary> files, EqualRows equalRows, ProgressListener progress, Visitor visitor)
            throws IOException {
        progress.advance("Sorting", 0, 0);
        byte[] previous = new byte[MESSAGE_AT];
        long amongEqual = 0;
        long mostAmongEqual = 0;
        long repeated = 0;
        long done = 0;
        for (Iterator<byte[]> entries = sort.sorted(); entries.hasNext(); ) {
            byte[] entry = entries.next();
            boolean equal = isSameRow(entry, previous);
            boolean sameFile = fileOf(entry) == fileOf(previous);
            if (equal && !sameFile && equalRows == EqualRows.AMBIGUOUS) {
                throw new OpenrecException(
                        ImportJob.NOTHING_IMPORTED + ": " + placeOf(previous, files) + " and " + placeOf(entry, files)
                                + " are equal rows without an id, which may be one event or two.",
                        List.of("Add --overlapping if the files overlap, or --parts if they are parts of one table."));
            }
            amongEqual = equal && (sameFile || equalRows == EqualRows.SEPARATE_EVENTS) ? amongEqual + 1 : 1;
            repeated += equal && amongEqual <= mostAmongEqual ? 1 : 0;
            mostAmongEqual = equal ? Math.max(mostAmongEqual, amongEqual) : 1;
            byte[] message = Arrays.copyOfRange(entry, MESSAGE_AT, entry.length);
            if (amongEqual > 1) {
                message = GeneratedEventId.renumber(
                        message, HexFormat.of().formatHex(entry, HASH_AT, FILE_AT), amongEqual);
            }
            visitor.visit(
                    fileOf(entry),
                    EntityType.ALL.get(entry[0]),
                    LocalDate.ofEpochDay(ByteBuffer.wrap(entry).getInt(1)),
                    message);
            previous = entry;
            if (++done % RECORDS_PER_PROGRESS == 0) {
                progress.advance("Sorting", done, count);
            }
        }
        return repeated;
    }

    @Override
    public void close() throws IOException {
        sort.close();
    }

    private static boolean isSameRow(byte[] entry, byte[] other) {
        return !Arrays.equals(entry, HASH_AT, FILE_AT, NO_HASH, 0, HASH_BYTES)
                && Arrays.equals(entry, 0, FILE_AT, other, 0, FILE_AT);
    }

    private static int fileOf(byte[] entry) {
        return ByteBuffer.wrap(entry).getInt(FILE_AT);
    }

    private static String placeOf(byte[] entry, List<InputFileSummary> files) {
        return files.get(fileOf(entry)).label() + " line "
                + ByteBuffer.wrap(entry).getLong(LINE_NUMBER_AT);
    }
}
