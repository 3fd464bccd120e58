package dev.openrec.core.time;

import dev.openrec.core.OpenrecException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Sleeps without a checked exception, for callers that can only fail if they are interrupted. */
public final class Sleep {
    private Sleep() {}

    /** On an interrupt, restores the interrupt flag and fails with a message that names {@code waitingFor}. */
    public static void sleep(Duration time, String waitingFor) {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OpenrecException("Interrupted while waiting for " + waitingFor, e);
        }
    }
}
