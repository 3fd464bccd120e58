package dev.openrec.core;

/** A store that cannot be used just now. Trying again later may succeed. */
public final class OutageException extends OpenrecException {
    public OutageException(String message) {
        super(message);
    }

    /** Describes the failure as {@link OpenrecException#because} does. */
    public OutageException(String whatFailed, Throwable cause) {
        super(describe(whatFailed, cause), cause);
    }
}
