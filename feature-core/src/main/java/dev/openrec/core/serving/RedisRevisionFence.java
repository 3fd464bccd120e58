package dev.openrec.core.serving;

import dev.openrec.core.feature.AsOfTime;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Keeps a batch job from overwriting a Redis value that was computed from more input. A job creates its fence before it
 * lists history, so the revision never claims more input than the job reads.
 *
 * @param revision the revision of the job's snapshots, in epoch milliseconds; a snapshot with a greater one is kept
 * @param clock the job's current time, in epoch seconds
 * @param besideStream whether openrec's stream has recently advanced the durable watermark
 * @param besideDataProcessor whether data-processor may be writing, in which case existing event sets are not changed
 */
public record RedisRevisionFence(long revision, long clock, boolean besideStream, boolean besideDataProcessor)
        implements Serializable {
    /** How long another job may take to write its input to history after it has written to Redis. */
    public static final Duration HISTORY_DELAY = Duration.ofMinutes(10);

    /**
     * The number of revisions after the durable watermark that a stream leaves unused. Rebuilds use them as HBase
     * timestamps, because each rebuild needs a greater timestamp than the last even if the watermark has not moved.
     */
    public static final int REVISIONS_FOR_REBUILDS = 100;

    /** Creates a fence at the stream's durable watermark, or {@link #HISTORY_DELAY} before now if there is none. */
    public static RedisRevisionFence at(Instant now, Optional<Instant> durableWatermark) {
        Instant assumedWatermark = now.minus(HISTORY_DELAY);
        return new RedisRevisionFence(
                durableWatermark.orElse(assumedWatermark).toEpochMilli(),
                now.getEpochSecond(),
                durableWatermark.filter(assumedWatermark::isBefore).isPresent(),
                false);
    }

    public RedisRevisionFence raisedTo(long otherRevision) {
        return new RedisRevisionFence(Math.max(revision, otherRevision), clock, besideStream, besideDataProcessor);
    }

    public RedisRevisionFence withDataProcessorRunning() {
        return new RedisRevisionFence(revision, clock, besideStream, true);
    }

    /** Another writer's snapshot, which has no revision, is kept if its {@code asOfTime} is after this second. */
    public long foreignAfter() {
        return clock - HISTORY_DELAY.toSeconds();
    }

    /** Another writer's snapshot whose {@code asOfTime} is after this second is implausible, and is overwritten. */
    public long foreignUpTo() {
        return new AsOfTime.Now(clock).lastCounted();
    }
}
