package dev.openrec.client;

import dev.openrec.core.OpenrecException;

/** Signals that Redis cannot be reached, did not answer in time, or refused the read. A later call may succeed. */
public final class FeatureReadException extends RuntimeException {
    FeatureReadException(OpenrecException cause) {
        super(cause.getMessage(), cause);
    }
}
