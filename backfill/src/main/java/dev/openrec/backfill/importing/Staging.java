package dev.openrec.backfill.importing;

import dev.openrec.backfill.delimited.RowId;
import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.stores.files.ExternalSort;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stores.folder.StagedFile;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.HistoryBatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Sorts checked records on disk, by partition. That keeps one history file open at a time, and brings equal rows
 * together so that they can be numbered, both in bounded memory.
 */
final class Staging implements Import.Sink, Closeable {
    // A sort entry is the type, the day, the time, the row hash, the file and the line number, and then the message.
    private static final int HASH_AT = 1 + Integer.BYTES + Long.BYTES;
    private static final int HASH_BYTES = 16;
    private static final int LINE_NUMBER_AT = HASH_AT + HASH_BYTES + Integer.BYTES;
    private static final int MESSAGE_AT = LINE_NUMBER_AT + Long.BYTES;
    private static final byte[] NO_HASH = new byte[HASH_BYTES];
    private static final int RECORDS_PER_PROGRESS = 10_000;

    private final Workspace workspace;
    private final DataFolder data;
    private final Instant now;
    private final ExternalSort sort;
    private @Nullable StagedFile rejected;
    private long count;

    Staging(Workspace workspace, DataFolder data, Instant now) throws IOException {
        this.workspace = workspace;
        this.data = data;
        this.now = now;
        this.sort = new ExternalSort(workspace.scratch().resolve("sort").file());
    }

    @Override
    public void accept(int file, Message message, Line line, @Nullable String rowHash) throws IOException {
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

    @Override
    public void reject(RejectedRecord record) throws IOException {
        if (rejected == null) {
            rejected = new StagedFile(workspace, data.rejected(), "import-");
        }
        rejected.addLine(StoredJson.write(record));
    }

    HistoryBatch toBatch(Progress progress) throws IOException {
        progress.advance("Sorting", 0, 0);
        HistoryBatch batch = new HistoryBatch(workspace, data, "import");
        byte[] previous = new byte[MESSAGE_AT];
        long amongEqual = 0;
        long done = 0;
        for (Iterator<byte[]> entries = sort.sorted(); entries.hasNext(); ) {
            byte[] entry = entries.next();
            amongEqual = isSameRowAndFile(entry, previous) ? amongEqual + 1 : 1;
            byte[] message = Arrays.copyOfRange(entry, MESSAGE_AT, entry.length);
            if (amongEqual > 1) {
                message = RowId.renumber(
                        message, HexFormat.of().formatHex(entry, HASH_AT, HASH_AT + HASH_BYTES), amongEqual);
            }
            batch.add(
                    EntityType.ALL.get(entry[0]),
                    LocalDate.ofEpochDay(ByteBuffer.wrap(entry).getInt(1)),
                    message);
            previous = entry;
            if (++done % RECORDS_PER_PROGRESS == 0) {
                progress.advance("Writing history", done, count);
            }
        }
        return batch;
    }

    /** Returns where the rejected records are, if there are any. */
    @Nullable
    Location publishRejected() throws IOException {
        if (rejected == null) {
            return null;
        }
        rejected.publish();
        return rejected.target();
    }

    @Override
    public void close() throws IOException {
        try (sort) {
            if (rejected != null) {
                rejected.finish();
            }
        }
    }

    private static boolean isSameRowAndFile(byte[] entry, byte[] other) {
        return !Arrays.equals(entry, HASH_AT, HASH_AT + HASH_BYTES, NO_HASH, 0, HASH_BYTES)
                && Arrays.equals(entry, 0, LINE_NUMBER_AT, other, 0, LINE_NUMBER_AT);
    }
}
