package dev.openrec.backfill.daily;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.daily.DailyFeaturesManifest;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.spark.KeyedShuffle;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.apache.spark.api.java.JavaRDD;

/**
 * Writes the daily feature partitions that are missing or out of date. History is resolved and grouped by entity
 * once. Each step then computes the features of some days, and commits those partitions before the next step
 * begins.
 *
 * @param kinds empty for every kind of entity
 * @param stepDays how many days are computed together. A killed job loses at most that much work.
 */
public record DailyBackfillJob(
        BatchJobConfig source, DayRange days, List<EntityKind> kinds, int stepDays, boolean dryRun) {
    public static final int DEFAULT_STEP_DAYS = 31;
    private static final int MAX_STEP_DAYS = 10_000;

    /** {@code rows} counts the rows written for each kind of entity. */
    public record Report(DailyBackfillPlan plan, HistoryScanPlan reading, Map<String, Long> rows) {}

    public DailyBackfillJob {
        if (stepDays < 1 || stepDays > MAX_STEP_DAYS) {
            throw new UsageException(OptionNameInMessage.STEP_DAYS + " must be from 1 to 10000.");
        }
        if (days.first().isBefore(LocalDate.EPOCH)) {
            throw new UsageException(OptionNameInMessage.FROM + " cannot be before 1970.");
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

    public Report run(Clock clock, ProgressListener progress) {
        DayRange complete = completeDays(clock.instant());
        HistoryListing.list(source.history());
        new RemovalStore(source.data())
                .exclusions()
                .checkNotBeforeCutOff(EpochTime.lastSecondOf(days.first()), "The day " + days.first());
        return BatchJobContext.runOnSpark(
                "dailybackfill", source, clock, progress, run -> backfill(run, complete, progress));
    }

    private Report backfill(BatchJobContext run, DayRange complete, ProgressListener progress) throws IOException {
        // Fails early if a feature's name clashes with a column of the table.
        run.catalog()
                .kindsAmong(kinds)
                .forEach(kind -> new DailyFeatureTable(source.data(), kind).columns(run.catalog()));
        NavigableMap<LocalDate, DailyFeaturesManifest.EventChecksum> byDay =
                run.cluster().runStep("Counting each day's events", run.ledger()::eventChecksumsByDay);
        if (byDay.isEmpty() || byDay.firstKey().isAfter(complete.last())) {
            progress.note("History has no live event up to " + complete.last() + ", so these days have no rows."
                    + (byDay.isEmpty() ? "" : " Its first is on " + byDay.firstKey() + "."));
        }
        DailyBackfillPlan plan = DailyBackfillPlan.of(this, complete, run.catalog(), byDay);
        Map<String, Long> rows = new LinkedHashMap<>();
        if (!dryRun && !plan.steps().isEmpty()) {
            JavaRDD<KeyedShuffle.Group> entities = MultiDayBackfillStep.eventsByEntity(run, plan.due());
            for (int step = 0; step < plan.steps().size(); step++) {
                List<DailyBackfillPlan.DuePartition> due = plan.steps().get(step);
                String name = "Step " + (step + 1) + " of " + plan.steps().size();
                new MultiDayBackfillStep(run, due)
                        .run(name, entities)
                        .forEach((kind, count) -> rows.merge(kind.toString(), count, Long::sum));
                progress.note(
                        name + " is done, up to " + due.get(due.size() - 1).day() + ".");
            }
        }
        return new Report(plan, run.scanPlan(), rows);
    }
}
