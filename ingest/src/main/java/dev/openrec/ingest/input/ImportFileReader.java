package dev.openrec.ingest.input;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import org.jspecify.annotations.Nullable;

/** A file's records, one at a time. */
public interface ImportFileReader {
    /**
     * A valid record.
     *
     * @param line the message as history gets it
     * @param rowHash set if the message's id was made from a row's cells, and is the first among equal rows
     */
    record ValidRecord(
            Message message, byte[] line, @Nullable String rowHash) {}

    /** Moves to the next record, and returns it as the file has it. Null at the end. */
    @Nullable
    TextLine next();

    /** Checks the record that {@link #next} returned last. */
    ValidRecord validate() throws RejectionException;

    /** How the file is being read, for the user to check. */
    String describe();

    default @Nullable String header() {
        return null;
    }
}
