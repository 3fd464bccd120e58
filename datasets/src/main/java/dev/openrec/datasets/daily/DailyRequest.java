package dev.openrec.datasets.daily;

import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.time.Days;
import dev.openrec.rebuild.Source;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;

/**
 * Which partitions must be right.
 *
 * @param stepDays how many days are computed together, and so the most that a kill can cost
 */
public record DailyRequest(Source source, Days days, List<EntityKind> kinds, int stepDays, boolean dryRun) {
    public static final int DEFAULT_STEP_DAYS = 31;
    private static final int MOST_STEP_DAYS = 10_000;

    public DailyRequest {
        if (stepDays < 1 || stepDays > MOST_STEP_DAYS) {
            throw new UsageException("--step-days must be from 1 to 10000.");
        }
        if (days.first().isBefore(LocalDate.EPOCH)) {
            throw new UsageException("--from cannot be before 1970.");
        }
    }

    /** A day has its features only once it is over. */
    public static LocalDate lastDayOver(Instant now) {
        return EpochTime.dayOf(now.getEpochSecond()).minusDays(1);
    }

    Days daysOver(Instant now) {
        LocalDate last = lastDayOver(now);
        if (days.first().isAfter(last)) {
            throw new UsageException(days.first() + " is not over yet, in UTC. The last day that is, is " + last + ".");
        }
        return days.last().isAfter(last) ? new Days(days.first(), last) : days;
    }
}
