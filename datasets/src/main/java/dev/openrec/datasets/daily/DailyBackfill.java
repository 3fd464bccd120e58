package dev.openrec.datasets.daily;

import dev.openrec.core.Progress;
import dev.openrec.core.time.Days;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Groups;
import dev.openrec.rebuild.Reading;
import dev.openrec.stores.daily.DailyTable;
import dev.openrec.stores.daily.PartitionNote;
import dev.openrec.stores.history.History;
import java.io.IOException;
import java.time.Clock;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.apache.spark.api.java.JavaRDD;

/**
 * Writes the daily partitions that are missing or wrong. History is resolved and brought together by entity once; each
 * step then sweeps the entities for its days, and publishes those before the next begins.
 */
public record DailyBackfill(DailyRequest request, Clock clock, Progress progress) {
    /** {@code rows} are those written, by kind of entity. */
    public record Report(DailyPlan plan, Reading reading, Map<String, Long> rows) {}

    public Report run() {
        Days days = request.daysOver(clock.instant());
        History.list(request.source().history());
        return BatchRun.run(DailyBackfill.class, request.source(), clock, progress, run -> backfill(run, days));
    }

    private Report backfill(BatchRun run, Days days) throws IOException {
        request.kinds().forEach(kind -> new DailyTable(request.source().data(), kind).columns(run.catalog()));
        NavigableMap<LocalDate, PartitionNote.EventSum> byDay =
                run.cluster().step("Counting each day's events", run.liveEvents()::sumsByDay);
        if (byDay.isEmpty() || byDay.firstKey().isAfter(days.last())) {
            progress.note("History has no live event up to " + days.last() + ", so these days have no rows."
                    + (byDay.isEmpty() ? "" : " Its first is on " + byDay.firstKey() + "."));
        }
        DailyPlan plan = DailyPlan.of(request, days, run.catalog(), byDay);
        Map<String, Long> rows = new LinkedHashMap<>();
        if (!request.dryRun() && !plan.steps().isEmpty()) {
            JavaRDD<Groups.Group> entities = DailyStep.eventsByEntity(run, plan.due());
            for (int step = 0; step < plan.steps().size(); step++) {
                List<DailyPlan.Due> due = plan.steps().get(step);
                String name = "Step " + (step + 1) + " of " + plan.steps().size();
                new DailyStep(run, due)
                        .run(name, entities)
                        .forEach((kind, count) -> rows.merge(kind.toString(), count, Long::sum));
                progress.note(
                        name + " is done, up to " + due.get(due.size() - 1).day() + ".");
            }
        }
        return new Report(plan, run.reading(), rows);
    }
}
