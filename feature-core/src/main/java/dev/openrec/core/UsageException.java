package dev.openrec.core;

/** The command was asked for something that makes no sense, whatever the data holds. */
public final class UsageException extends OpenrecException {
    public UsageException(String message) {
        super(message);
    }
}
