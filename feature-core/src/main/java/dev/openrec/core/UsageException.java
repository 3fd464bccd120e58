package dev.openrec.core;

/** Signals that a command's arguments or settings are invalid, regardless of the data. */
public final class UsageException extends OpenrecException {
    public UsageException(String message) {
        super(message);
    }
}
