package dev.openrec.stream.runtime;

import java.time.Clock;
import java.time.Duration;

/** Time since something last happened. If the clock has been set back, any time has passed. */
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

    public boolean hasPassed(Duration time) {
        long elapsed = clock.millis() - startMillis;
        return elapsed < 0 || elapsed >= time.toMillis();
    }

    /** Restarts if the time has passed, and returns whether it had. */
    public boolean restartIfPassed(Duration time) {
        boolean passed = hasPassed(time);
        if (passed) {
            restart();
        }
        return passed;
    }
}
