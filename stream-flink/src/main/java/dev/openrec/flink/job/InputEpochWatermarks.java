package dev.openrec.flink.job;

/**
 * The job's Flink watermarks carry input epochs, not event time. The coordinator ends an epoch once the readers have
 * caught up with Kafka and have read every history file found so far. An operator whose watermark has reached an epoch
 * has therefore received all of that input.
 */
public final class InputEpochWatermarks {
    /** Tells the operators to leave their state out of all later checkpoints. No other watermark precedes or follows it. */
    public static final long DISCARD_STATE = -1;

    /** The watermark that a reader emits when it starts to read Kafka, before the first epoch. */
    public static final long TOPICS_BEGUN = 0;

    private InputEpochWatermarks() {}

    /** Excludes the final watermark of a drained job, which says nothing about what has been read. */
    public static boolean isEpoch(long watermark) {
        return watermark > TOPICS_BEGUN && watermark != Long.MAX_VALUE;
    }
}
