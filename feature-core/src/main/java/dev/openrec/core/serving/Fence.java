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
 * @param foreignAfter a snapshot without a revision stays if its {@code asOfTime} is after this second...
 * @param foreignUpTo ...and not after this one, beyond which it is broken rather than fresh
 */
public record Fence(long revision, long foreignAfter, long foreignUpTo) implements Serializable {
    /** How long another job is assumed to take, at most, from writing Redis to showing the same input in history. */
    public static final Duration HISTORY_DELAY = Duration.ofMinutes(10);

    /** {@code streamMark} is the time up to which all that a stream published is in history, if one has said so. */
    public static Fence at(Instant now, Optional<Instant> streamMark) {
        Instant assumedMark = now.minus(HISTORY_DELAY);
        return new Fence(
                streamMark.orElse(assumedMark).toEpochMilli(),
                assumedMark.getEpochSecond(),
                now.getEpochSecond() + AsOf.Now.MAX_SECONDS_AHEAD);
    }
}
