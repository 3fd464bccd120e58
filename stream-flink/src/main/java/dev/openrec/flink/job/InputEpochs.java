package dev.openrec.flink.job;

/**
 * Watermarks count rounds, not event time. The coordinator ends a round once the topics' end offsets and all the history
 * files that it has seen are read, so an operator whose watermark is that round has all of their input.
 */
public final class InputEpochs {
    /** Comes before the first round, when the readers begin the topics. */
    public static final long TOPICS_BEGUN = 0;

    private InputEpochs() {}

    /** Flink sends a last watermark when a job is drained, which says nothing of what has been read. */
    public static boolean isEpoch(long watermark) {
        return watermark > TOPICS_BEGUN && watermark != Long.MAX_VALUE;
    }
}
