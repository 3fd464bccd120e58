package dev.openrec.stream.runtime;

import java.time.Duration;

/** Tells a stream that the user wants it to stop. */
public interface StopSignal {
    /** Waits up to {@code timeout} for a request to stop, and returns whether there is one. */
    boolean await(Duration timeout);
}
