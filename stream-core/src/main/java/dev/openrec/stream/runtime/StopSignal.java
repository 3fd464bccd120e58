package dev.openrec.stream.runtime;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Tells a stream, or its background work, to stop. */
public interface StopSignal {
    /** Waits up to {@code timeout} for a request to stop, and returns whether there is one. */
    boolean await(Duration timeout);

    /** Returns a signal that is given once the latch is open, or the waiting thread is interrupted. */
    static StopSignal of(CountDownLatch latch) {
        return timeout -> {
            try {
                return latch.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return true;
            }
        };
    }
}
