package dev.openrec.ingest.input;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import org.jspecify.annotations.Nullable;

/** Reads the records of one input file as JSON objects, whatever the file's format. */
public interface SourceRecordReader {
    /**
     * Advances to the next record and returns its original text, or null at the end of the file. A record that is not a
     * row or a line of text is given as one line of JSON, and is numbered among the records.
     */
    @Nullable
    TextLine next();

    /** Parses the record that {@link #next} returned last. */
    ObjectNode current() throws RejectionException;

    /** Describes the detected format, so that the user can confirm it. */
    String describe();

    /** Returns the line that must precede the records' text for it to be read again, if there is one. */
    default @Nullable String header() {
        return null;
    }
}
