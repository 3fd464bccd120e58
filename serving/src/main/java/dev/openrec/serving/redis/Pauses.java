package dev.openrec.serving.redis;

import dev.openrec.core.OpenrecException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Waiting, for code that can only give up when it is interrupted. */
public final class Pauses {
    private Pauses() {}

    public static void sleep(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OpenrecException("Interrupted while waiting for Redis", e);
        }
    }
}
