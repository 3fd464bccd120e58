package dev.openrec.ingest.sql;

import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.TimeCellParser;
import java.util.Set;

/** How the fields of the current record write numbers, times and missing values. */
public interface TextConventions {

    /** Returns a number as a plain decimal, and any other text unchanged. */
    String toPlainDecimal(String text) throws RejectionException;

    /** Notes that a function has computed this text from fields, so that it may hold one of their numbers. */
    default void addComputed(String text) {}

    TimeCellParser times();

    Set<String> nullWords();
}
