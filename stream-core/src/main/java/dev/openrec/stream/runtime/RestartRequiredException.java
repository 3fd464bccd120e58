package dev.openrec.stream.runtime;

import dev.openrec.core.OpenrecException;

/**
 * Ends an attempt that cannot continue although no store has failed, for example because the catalog has changed. The
 * stream logs the message and starts a new attempt.
 */
public final class RestartRequiredException extends OpenrecException {
    public RestartRequiredException(String message) {
        super(message);
    }
}
