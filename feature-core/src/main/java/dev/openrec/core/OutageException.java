package dev.openrec.core;

/** Signals that a store is temporarily unavailable, so a retry may succeed. */
public final class OutageException extends OpenrecException {
    public OutageException(String message) {
        super(message);
    }

    /** Describes the failure as {@link OpenrecException#because} does. */
    public OutageException(String whatFailed, Throwable cause) {
        super(describe(whatFailed, cause), cause);
    }
}
