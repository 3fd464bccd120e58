package dev.openrec.core.serving;

import dev.openrec.core.feature.AsOf;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Keeps a batch job from replacing a snapshot with one made from less input. It is fixed before history is listed.
 *
 * @param revision what the job stamps on its snapshots, in epoch milliseconds; a stored one that is greater stays
 * @param clock the job's present, in epoch seconds
 * @param besideStream whether openrec's stream has moved its mark lately
 * @param besideDataProcessor whether data-processor may be writing; no event set that exists is changed then
 */
public record RevisionFence(long revision, long clock, boolean besideStream, boolean besideDataProcessor)
        implements Serializable {
    /** How long another job is assumed to take, at most, from writing Redis to showing the same input in history. */
    public static final Duration HISTORY_DELAY = Duration.ofMinutes(10);

    /**
     * A stream uses none of so many revisions after its mark. Rebuilds take them one by one for HBase, where each needs a
     * greater timestamp than the last although the mark stands still.
     */
    public static final int REVISIONS_FOR_REBUILDS = 100;

    /** {@code streamMark} is the time up to which all that a stream published is in history, if one has said so. */
    public static RevisionFence at(Instant now, Optional<Instant> streamMark) {
        Instant assumedMark = now.minus(HISTORY_DELAY);
        return new RevisionFence(
                streamMark.orElse(assumedMark).toEpochMilli(),
                now.getEpochSecond(),
                streamMark.filter(assumedMark::isBefore).isPresent(),
                false);
    }

    public RevisionFence withDataProcessorRunning() {
        return new RevisionFence(revision, clock, besideStream, true);
    }

    /** A snapshot without a revision stays if its {@code asOfTime} is after this second... */
    public long foreignAfter() {
        return clock - HISTORY_DELAY.toSeconds();
    }

    /** ...and not after this one, beyond which it is broken rather than fresh. */
    public long foreignUpTo() {
        return new AsOf.Now(clock).lastCounted();
    }
}
