package dev.openrec.backfill.daily;

import dev.openrec.core.UsageException;
import dev.openrec.core.UserOption;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.time.DayRange;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;

/**
 * The days and kinds of entity whose daily partitions must be brought up to date.
 *
 * @param stepDays how many days are computed together. A killed job loses at most that much work.
 */
public record DailyBackfillRequest(
        BatchJobConfig source, DayRange days, List<EntityKind> kinds, int stepDays, boolean dryRun) {
    public static final int DEFAULT_STEP_DAYS = 31;
    private static final int MAX_STEP_DAYS = 10_000;

    public DailyBackfillRequest {
        if (stepDays < 1 || stepDays > MAX_STEP_DAYS) {
            throw new UsageException(UserOption.STEP_DAYS + " must be from 1 to 10000.");
        }
        if (days.first().isBefore(LocalDate.EPOCH)) {
            throw new UsageException(UserOption.FROM + " cannot be before 1970.");
        }
    }

    /** Returns yesterday in UTC, since a day's features are final only once the day is over. */
    public static LocalDate lastCompleteDay(Instant now) {
        return EpochTime.dayOf(now.getEpochSecond()).minusDays(1);
    }

    DayRange completeDays(Instant now) {
        LocalDate last = lastCompleteDay(now);
        if (days.first().isAfter(last)) {
            throw new UsageException(days.first() + " is not over yet, in UTC. The last complete day is " + last + ".");
        }
        return days.last().isAfter(last) ? new DayRange(days.first(), last) : days;
    }
}
