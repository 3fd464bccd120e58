package dev.openrec.stream.runtime;

import java.time.Clock;
import java.time.Duration;

/** Measures the time since its last restart. If the clock has been set back, every interval counts as passed. */
public final class IntervalTimer {
    private final Clock clock;
    private long startMillis;

    public IntervalTimer(Clock clock) {
        this.clock = clock;
        restart();
    }

    public void restart() {
        startMillis = clock.millis();
    }

    public Duration elapsed() {
        return Duration.ofMillis(Math.max(0, clock.millis() - startMillis));
    }

    public boolean hasPassed(Duration interval) {
        long elapsed = clock.millis() - startMillis;
        return elapsed < 0 || elapsed >= interval.toMillis();
    }

    /** Restarts the timer if the interval has passed, and returns whether it had. */
    public boolean restartIfPassed(Duration interval) {
        boolean passed = hasPassed(interval);
        if (passed) {
            restart();
        }
        return passed;
    }
}
