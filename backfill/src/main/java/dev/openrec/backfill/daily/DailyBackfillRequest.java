package dev.openrec.backfill.daily;

import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.time.DayRange;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;

/**
 * Which partitions must be right.
 *
 * @param stepDays how many days are computed together, and so the most that a kill can cost
 */
public record DailyBackfillRequest(
        BatchJobConfig source, DayRange days, List<EntityKind> kinds, int stepDays, boolean dryRun) {
    public static final int DEFAULT_STEP_DAYS = 31;
    private static final int MAX_STEP_DAYS = 10_000;

    public DailyBackfillRequest {
        if (stepDays < 1 || stepDays > MAX_STEP_DAYS) {
            throw new UsageException("--step-days must be from 1 to 10000.");
        }
        if (days.first().isBefore(LocalDate.EPOCH)) {
            throw new UsageException("--from cannot be before 1970.");
        }
    }

    /** A day has its features only once it is over. */
    public static LocalDate lastCompleteDay(Instant now) {
        return EpochTime.dayOf(now.getEpochSecond()).minusDays(1);
    }

    DayRange completeDays(Instant now) {
        LocalDate last = lastCompleteDay(now);
        if (days.first().isAfter(last)) {
            throw new UsageException(days.first() + " is not over yet, in UTC. The last day that is, is " + last + ".");
        }
        return days.last().isAfter(last) ? new DayRange(days.first(), last) : days;
    }
}
