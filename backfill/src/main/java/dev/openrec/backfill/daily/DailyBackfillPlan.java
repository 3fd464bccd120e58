package dev.openrec.backfill.daily;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.daily.DailyFeaturesManifest.EventChecksum;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;

/**
 * The daily partitions that must be written. A day's features depend only on the catalog and on the live events up
 * to the day's end, so a partition is compared with those. Which history files hold the events does not matter.
 *
 * @param steps the partitions that each step writes, in order of day
 * @param upToDate the number of partitions that need no writing
 */
public record DailyBackfillPlan(DayRange days, List<List<DuePartition>> steps, long upToDate) {
    /** A partition that must be written. {@code events} covers all live events up to the end of its day. */
    public record DuePartition(
            DailyFeatureTable table, LocalDate day, DailyFeatureTable.RewriteReason fault, EventChecksum events) {}

    static DailyBackfillPlan of(
            DailyBackfillJob job, DayRange days, Catalog catalog, NavigableMap<LocalDate, EventChecksum> byDay)
            throws IOException {
        EventChecksum events =
                byDay.headMap(days.first()).values().stream().reduce(EventChecksum.NONE, EventChecksum::plus);
        List<List<DuePartition>> steps = new ArrayList<>();
        long daysDue = 0;
        long upToDate = 0;
        for (LocalDate day : days.toList()) {
            events = events.plus(byDay.getOrDefault(day, EventChecksum.NONE));
            List<DuePartition> due = new ArrayList<>();
            for (EntityKind kind : catalog.kindsAmong(job.kinds())) {
                DailyFeatureTable table = new DailyFeatureTable(job.source().data(), kind);
                Optional<DailyFeatureTable.RewriteReason> fault = table.reasonToRewrite(day, catalog, events);
                if (fault.isPresent()) {
                    due.add(new DuePartition(table, day, fault.get(), events));
                } else {
                    upToDate++;
                }
            }
            if (!due.isEmpty()) {
                if (daysDue++ % job.stepDays() == 0) {
                    steps.add(new ArrayList<>());
                }
                steps.get(steps.size() - 1).addAll(due);
            }
        }
        return new DailyBackfillPlan(days, steps, upToDate);
    }

    public List<DuePartition> due() {
        return steps.stream().flatMap(List::stream).toList();
    }
}
