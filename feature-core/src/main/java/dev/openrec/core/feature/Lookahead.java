package dev.openrec.core.feature;

import java.time.Duration;

/**
 * How far ahead a snapshot lists the results of its custom features with windows. Each event that leaves a window in that
 * time must be retracted, so the cost grows with the time and with the entity's rate of events.
 */
public enum Lookahead {
    /** For a snapshot that is not written to Redis. */
    NONE,
    /** A few seconds for a busy entity, whose next event will soon replace the snapshot, and longer for an idle one. */
    STREAM,
    /** For a batch job. It is never shorter than the stream's, so the stream's renewal still comes in time. */
    BATCH;

    /** The longest lookahead. Tiles stay exact for at least as long. */
    public static final Duration LONGEST = Duration.ofMinutes(11);

    /** A snapshot is renewed halfway through its life, and this leaves time for the throttle of a large one. */
    public static final Duration SHORTEST = Duration.ofSeconds(8);

    /** Returns the lookahead in seconds, for an entity whose latest event is at {@code lastTime}. */
    public long secondsFor(long asOfTime, long lastTime) {
        return switch (this) {
            case NONE -> 0;
            case STREAM -> Math.max(SHORTEST.toSeconds(), Math.min(LONGEST.toSeconds(), asOfTime - lastTime));
            case BATCH -> LONGEST.toSeconds();
        };
    }
}
