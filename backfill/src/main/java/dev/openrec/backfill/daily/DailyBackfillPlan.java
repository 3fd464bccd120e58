package dev.openrec.backfill.daily;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.daily.DailyPartitionManifest;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;

/**
 * The partitions that have to be written. A day's features depend on nothing but the catalog and the live events up to its
 * end, so a partition is judged by those, and not by which files have come or gone.
 *
 * @param steps in order of day
 */
public record DailyBackfillPlan(DayRange days, List<List<DuePartition>> steps, long upToDate) {
    /** One partition. {@code events} are all that count in it. */
    public record DuePartition(
            DailyFeatureTable table,
            LocalDate day,
            DailyFeatureTable.RewriteReason fault,
            DailyPartitionManifest.EventChecksum events) {}

    static DailyBackfillPlan of(
            DailyBackfillRequest request,
            DayRange days,
            Catalog catalog,
            NavigableMap<LocalDate, DailyPartitionManifest.EventChecksum> byDay)
            throws IOException {
        DailyPartitionManifest.EventChecksum events = byDay.headMap(days.first()).values().stream()
                .reduce(DailyPartitionManifest.EventChecksum.NONE, DailyPartitionManifest.EventChecksum::plus);
        List<List<DuePartition>> steps = new ArrayList<>();
        long daysDue = 0;
        long upToDate = 0;
        for (LocalDate day : days.toList()) {
            events = events.plus(byDay.getOrDefault(day, DailyPartitionManifest.EventChecksum.NONE));
            List<DuePartition> due = new ArrayList<>();
            for (EntityKind kind : request.kinds()) {
                DailyFeatureTable table = new DailyFeatureTable(request.source().data(), kind);
                Optional<DailyFeatureTable.RewriteReason> fault = table.reasonToRewrite(day, catalog, events);
                if (fault.isPresent()) {
                    due.add(new DuePartition(table, day, fault.get(), events));
                } else {
                    upToDate++;
                }
            }
            if (!due.isEmpty()) {
                if (daysDue++ % request.stepDays() == 0) {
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
