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

    private static final int STREAM_ELEMENTS = 256;

    /** This is enough for a number that changes in every second of the longest lookahead. */
    private static final int BATCH_ELEMENTS = 2048;

    /**
     * When a timeline ends.
     *
     * @param elements ends it early once it has this many numbers and texts, so that it stays quick to write and to read
     */
    public record Limits(long seconds, int elements) {
        public static final Limits NONE = new Limits(0, 0);
    }

    /** Returns the limits for an entity whose latest event is at {@code lastTime}. */
    public Limits limitsFor(long asOfTime, long lastTime) {
        return switch (this) {
            case NONE -> Limits.NONE;
            case STREAM ->
                new Limits(
                        Math.max(SHORTEST.toSeconds(), Math.min(LONGEST.toSeconds(), asOfTime - lastTime)),
                        STREAM_ELEMENTS);
            case BATCH -> new Limits(LONGEST.toSeconds(), BATCH_ELEMENTS);
        };
    }
}
