package dev.openrec.datasets.daily;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.time.Days;
import dev.openrec.stores.daily.DailyTable;
import dev.openrec.stores.daily.PartitionNote;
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
public record DailyPlan(Days days, List<List<Due>> steps, long upToDate) {
    /** One partition. {@code events} are all that count in it. */
    public record Due(DailyTable table, LocalDate day, DailyTable.Fault fault, PartitionNote.EventSum events) {}

    static DailyPlan of(
            DailyRequest request, Days days, Catalog catalog, NavigableMap<LocalDate, PartitionNote.EventSum> byDay)
            throws IOException {
        PartitionNote.EventSum events = byDay.headMap(days.first()).values().stream()
                .reduce(PartitionNote.EventSum.NONE, PartitionNote.EventSum::plus);
        List<List<Due>> steps = new ArrayList<>();
        long daysDue = 0;
        long upToDate = 0;
        for (LocalDate day : days.each()) {
            events = events.plus(byDay.getOrDefault(day, PartitionNote.EventSum.NONE));
            List<Due> due = new ArrayList<>();
            for (EntityKind kind : request.kinds()) {
                DailyTable table = new DailyTable(request.source().data(), kind);
                Optional<DailyTable.Fault> fault = table.faultIn(day, catalog, events);
                if (fault.isPresent()) {
                    due.add(new Due(table, day, fault.get(), events));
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
        return new DailyPlan(days, steps, upToDate);
    }

    public List<Due> due() {
        return steps.stream().flatMap(List::stream).toList();
    }
}
