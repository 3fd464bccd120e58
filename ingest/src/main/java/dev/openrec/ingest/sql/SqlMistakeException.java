package dev.openrec.ingest.sql;

/** Says why an expression cannot be compiled. */
public final class SqlMistakeException extends Exception {
    SqlMistakeException(String detail) {
        super(detail);
    }
}
