package dev.openrec.backfill.daily;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.daily.DailyPartitionManifest;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.spark.KeyedShuffle;
import java.io.IOException;
import java.time.Clock;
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
 */
public record DailyBackfillJob(DailyBackfillRequest request, Clock clock, ProgressListener progress) {
    /** {@code rows} counts the rows written for each kind of entity. */
    public record Report(DailyBackfillPlan plan, HistoryScanPlan reading, Map<String, Long> rows) {}

    public Report run() {
        DayRange days = request.completeDays(clock.instant());
        HistoryListing.list(request.source().history());
        return BatchJobContext.run("dailybackfill", request.source(), clock, progress, run -> backfill(run, days));
    }

    private Report backfill(BatchJobContext run, DayRange days) throws IOException {
        // Fails early if a feature's name clashes with a column of the table.
        request.kinds().forEach(kind -> new DailyFeatureTable(request.source().data(), kind).columns(run.catalog()));
        NavigableMap<LocalDate, DailyPartitionManifest.EventChecksum> byDay =
                run.cluster().runStep("Counting each day's events", run.ledger()::eventChecksumsByDay);
        if (byDay.isEmpty() || byDay.firstKey().isAfter(days.last())) {
            progress.note("History has no live event up to " + days.last() + ", so these days have no rows."
                    + (byDay.isEmpty() ? "" : " Its first is on " + byDay.firstKey() + "."));
        }
        DailyBackfillPlan plan = DailyBackfillPlan.of(request, days, run.catalog(), byDay);
        Map<String, Long> rows = new LinkedHashMap<>();
        if (!request.dryRun() && !plan.steps().isEmpty()) {
            JavaRDD<KeyedShuffle.Group> entities = DailyBackfillStep.eventsByEntity(run, plan.due());
            for (int step = 0; step < plan.steps().size(); step++) {
                List<DailyBackfillPlan.DuePartition> due = plan.steps().get(step);
                String name = "Step " + (step + 1) + " of " + plan.steps().size();
                new DailyBackfillStep(run, due)
                        .run(name, entities)
                        .forEach((kind, count) -> rows.merge(kind.toString(), count, Long::sum));
                progress.note(
                        name + " is done, up to " + due.get(due.size() - 1).day() + ".");
            }
        }
        return new Report(plan, run.scanPlan(), rows);
    }
}
