package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.ingest.delimited.GeneratedEventId;
import dev.openrec.ingest.importing.ImportRequest.EqualRows;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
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

/**
 * Sorts an import's valid messages on disk, by partition. The import then needs only one open history file, and
 * identical rows become adjacent so that they can be numbered.
 */
final class ImportMessageSorter implements Closeable {
    // Layout of a sort entry: entity type, day, time, row hash, input file index, line number, message.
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

    /** Receives each message with its final id. {@code file} is the index of the message's input file. */
    interface Visitor {
        void visit(int file, EntityType type, LocalDate day, byte[] message) throws IOException;
    }

    ImportMessageSorter(File scratch, Instant now) throws IOException {
        this.now = now;
        this.sort = new ExternalSort(scratch);
    }

    void add(int file, long lineNumber, ValidRecord record) throws IOException {
        Message message = record.message();
        String rowHash = record.rowHash();
        count++;
        sort.add(ByteBuffer.allocate(MESSAGE_AT + record.line().length)
                .put((byte) EntityType.ALL.indexOf(message.mutation().type()))
                .putInt((int) message.historyDay(now).toEpochDay())
                // Records with an explicit id get no time or hash, so they stay in input order.
                .putLong(rowHash == null ? 0 : message.mutation().version().businessTime())
                .put(rowHash == null ? NO_HASH : HexFormat.of().parseHex(rowHash))
                .putInt(file)
                .putLong(lineNumber)
                .put(record.line())
                .array());
    }

    /**
     * Visits the messages in sorted order, and returns how many rows are repeats from overlapping files. Fails if two
     * files have an identical row and {@code equalRows} is {@code AMBIGUOUS}, unless both are in one named folder.
     */
    long forEach(List<InputFileSummary> files, EqualRows equalRows, ProgressListener progress, Visitor visitor)
            throws IOException {
        progress.advance("Sorting", 0, 0);
        byte[] previous = new byte[MESSAGE_AT];
        long occurrence = 0;
        long highestOccurrence = 0;
        long repeated = 0;
        long done = 0;
        for (Iterator<byte[]> entries = sort.sorted(); entries.hasNext(); ) {
            byte[] entry = entries.next();
            boolean equal = isSameRow(entry, previous);
            boolean sameFile = fileOf(entry) == fileOf(previous);
            boolean parts = equalRows.areSeparateIn(
                    files.get(fileOf(entry)).folder(),
                    files.get(fileOf(previous)).folder());
            if (equal && !sameFile && !parts && equalRows == EqualRows.AMBIGUOUS) {
                throw new OpenrecException(
                        ImportJob.NOTHING_IMPORTED + ": " + placeOf(previous, files) + " and " + placeOf(entry, files)
                                + " are equal rows without an id, which may be one event or two.",
                        List.of("Add " + OptionNameInMessage.OVERLAPPING + " if the files overlap, or "
                                + OptionNameInMessage.PARTS + " if they are parts of one table."));
            }
            occurrence = equal && (sameFile || parts) ? occurrence + 1 : 1;
            repeated += equal && occurrence <= highestOccurrence ? 1 : 0;
            highestOccurrence = equal ? Math.max(highestOccurrence, occurrence) : 1;
            byte[] message = Arrays.copyOfRange(entry, MESSAGE_AT, entry.length);
            if (occurrence > 1) {
                message = GeneratedEventId.renumber(
                        message, HexFormat.of().formatHex(entry, HASH_AT, FILE_AT), occurrence);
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
        InputFileSummary file = files.get(fileOf(entry));
        return file.label() + " " + file.unit() + " " + ByteBuffer.wrap(entry).getLong(LINE_NUMBER_AT);
    }
}
