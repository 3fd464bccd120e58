package dev.openrec.backfill.input;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.files.Line;
import org.jspecify.annotations.Nullable;

/** A file's records, one at a time. */
public interface RecordReader {
    /**
     * A valid record.
     *
     * @param line the message as history gets it
     * @param rowHash set if the message's id was made from a row's cells, and is the first among equal rows
     */
    record Checked(Message message, byte[] line, @Nullable String rowHash) {}

    /** Moves to the next record, and returns it as the file has it. Null at the end. */
    @Nullable
    Line next();

    /** Checks the record that {@link #next} returned last. */
    Checked check() throws Rejection;

    /** How the file is being read, for the user to check. */
    String describe();

    default @Nullable String header() {
        return null;
    }
}
