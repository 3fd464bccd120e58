package dev.openrec.stream.fake;

import dev.openrec.stream.runtime.StopSignal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** A clock that moves only when it is told to. */
public final class FakeClock extends Clock {
    private Instant now;

    public FakeClock(long epochSeconds) {
        now = Instant.ofEpochSecond(epochSeconds);
    }

    public void advance(Duration time) {
        now = now.plus(time);
    }

    /**
     * Returns a stop signal that advances the clock before each of a stream's steps, and stops it after {@code
     * seconds}.
     */
    public StopSignal ticking(int seconds, int stepsPerSecond, IntConsumer beforeStep) {
        AtomicInteger steps = new AtomicInteger();
        return wait -> {
            beforeStep.accept(steps.get());
            advance(Duration.ofSeconds(1).dividedBy(stepsPerSecond));
            return steps.incrementAndGet() > seconds * stepsPerSecond;
        };
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }
}
