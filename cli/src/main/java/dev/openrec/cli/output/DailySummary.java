package dev.openrec.cli.output;

import dev.openrec.core.time.Days;
import dev.openrec.datasets.daily.DailyBackfill;
import dev.openrec.datasets.daily.DailyPlan;
import dev.openrec.datasets.daily.DailyRequest;
import dev.openrec.stores.daily.DailyTable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Which daily partitions were written, or would be. */
public record DailySummary(DailyRequest request, DailyBackfill.Report report) implements Printable {
    @Override
    public List<String> lines() {
        DailyPlan plan = report.plan();
        List<String> lines = new ArrayList<>();
        lines.add(
                plan.steps().isEmpty()
                        ? "Nothing to write: every day of " + plan.days() + " is up to date."
                        : (request.dryRun() ? "Would write " : "Wrote ")
                                + Words.count(plan.due().size(), "partition") + " in "
                                + Words.count(plan.steps().size(), "step") + ", under "
                                + request.source().data().daily());
        lines.add(Words.row("Read", AuditWords.reading(report.reading())));
        for (DailyTable.Fault fault : DailyTable.Fault.values()) {
            if (!daysWith(fault).isEmpty()) {
                lines.add(Words.row(
                        heading(fault),
                        Words.count(daysWith(fault).size(), "day") + " (" + Words.runs(daysWith(fault)) + ")"));
            }
        }
        lines.add(Words.row("Up to date", Words.count(plan.upToDate(), "partition")));
        if (!report.rows().isEmpty()) {
            lines.add(Words.row("Rows", Words.breakdown(report.rows())));
        }
        if (!plan.days().equals(request.days())) {
            lines.add(Words.row(
                    "Left out",
                    new Days(plan.days().last().plusDays(1), request.days().last()) + ": not over yet, in UTC"));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        DailyPlan plan = report.plan();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", request.dryRun());
        json.put("folder", request.source().data().daily().toString());
        json.put("from", plan.days().first().toString());
        json.put("to", plan.days().last().toString());
        json.put("read", AuditWords.json(report.reading()));
        json.put("written", plan.due().size());
        json.put("steps", plan.steps().size());
        json.put("upToDate", plan.upToDate());
        Map<String, Object> days = new LinkedHashMap<>();
        for (DailyTable.Fault fault : DailyTable.Fault.values()) {
            days.put(
                    fault == DailyTable.Fault.OTHER_CATALOG
                            ? "otherCatalog"
                            : fault.name().toLowerCase(Locale.ROOT),
                    daysWith(fault).stream().map(LocalDate::toString).toList());
        }
        json.put("days", days);
        json.put("rows", report.rows());
        return json;
    }

    private List<LocalDate> daysWith(DailyTable.Fault fault) {
        return report.plan().due().stream()
                .filter(due -> due.fault() == fault)
                .map(DailyPlan.Due::day)
                .distinct()
                .toList();
    }

    private static String heading(DailyTable.Fault fault) {
        return switch (fault) {
            case MISSING -> "Missing";
            case DAMAGED -> "Damaged";
            case OTHER_CATALOG -> "Old catalog";
            case OUTDATED -> "Outdated";
        };
    }
}
