package dev.openrec.backfill.audit;

import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.EventSetMember;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Judges the snapshots and set members that have a retention period. A stream removes them some time after they expire, and
 * may do so while a job runs. Times are epoch seconds.
 *
 * @param clock the job's time, at which its own writes are computed
 * @param overdueUpTo what has expired by this time must be gone
 * @param dueUpTo what expires by this time may be gone
 */
record ExpiryWindow(Retention retention, long clock, long overdueUpTo, long dueUpTo) implements Serializable {
    /** How long {@code verify} allows for a stream or a daily {@code backfill} to remove what has expired. */
    static final Duration GRACE = Duration.ofDays(1);

    /** Allows for a difference between the clocks of the stream and the job. */
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

    /** {@code elapsed} is the time from {@code clock} until Redis had been read. */
    static ExpiryWindow of(Retention retention, long clock, Duration grace, Duration elapsed) {
        return new ExpiryWindow(
                retention,
                clock,
                clock - grace.toSeconds(),
                clock + elapsed.plus(CLOCK_SKEW).toSeconds());
    }

    /** Returns the member as the set should have it, given the score that it has there. */
    EventSetMember expected(EventSetMember member, @Nullable Double stored) {
        Long score = member.score();
        if (score == null || !retention.trimsSets()) {
            return member;
        }
        long goneAt = stored == null ? dueUpTo : stored == score.doubleValue() ? overdueUpTo : clock;
        return retention.served(member, goneAt);
    }
}
