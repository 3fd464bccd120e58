package dev.openrec.stores.redis;

import dev.openrec.core.OpenrecException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Waiting, for code that can only give up when it is interrupted. */
final class Pauses {
    private Pauses() {}

    static void sleep(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OpenrecException("Interrupted while waiting for Redis", e);
        }
    }
}
