package dev.openrec.flink.job;

/**
 * The job's Flink watermarks carry input epochs, not event time. The coordinator ends an epoch once the readers have
 * caught up with Kafka and have read every history file found so far. An operator whose watermark has reached an epoch
 * has therefore received all of that input.
 */
public final class InputEpochWatermarks {
    /** The watermark that a reader emits when it starts to read Kafka, before the first epoch. */
    public static final long TOPICS_BEGUN = 0;

    private InputEpochWatermarks() {}

    /** Excludes the final watermark of a drained job, which says nothing about what has been read. */
    public static boolean isEpoch(long watermark) {
        return watermark > TOPICS_BEGUN && watermark != Long.MAX_VALUE;
    }
}
