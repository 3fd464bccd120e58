package dev.openrec.ingest.input;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and validates the records of one input file. There is an implementation for each file format. */
public interface ImportFileReader {
    /**
     * A message that passed validation.
     *
     * @param line the bytes that will be appended to history
     * @param rowHash the hash of the row's cells if the event's id was generated, with occurrence number 1; otherwise
     *     null
     */
    record ValidRecord(
            Message message, byte[] line, @Nullable String rowHash) {}

    /** Advances to the next record and returns its original text, or null at the end of the file. */
    @Nullable
    TextLine next();

    /** Returns the messages of the record that {@link #next} returned last. A record that is filtered out has none. */
    List<ValidRecord> validate() throws RejectionException;

    /** Whether the reader builds the messages, rather than finding them in the file. Only rows can conflict with earlier imports. */
    default boolean readsRows() {
        return true;
    }

    /** Whether two events with one id are likely a mistake, rather than versions of one event. */
    default boolean expectsDistinctIds() {
        return readsRows();
    }

    /** Describes the detected format, so that the user can confirm it. */
    String describe();

    default @Nullable String header() {
        return null;
    }

    /** Returns the user in the current row, even if the row is invalid. Returns null if it has none, or is not a row. */
    default @Nullable String userId() throws RejectionException {
        return null;
    }
}
