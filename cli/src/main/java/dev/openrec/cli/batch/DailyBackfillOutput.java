package dev.openrec.cli.batch;

import dev.openrec.backfill.daily.DailyBackfillJob;
import dev.openrec.backfill.daily.DailyBackfillPlan;
import dev.openrec.backfill.daily.DailyBackfillRequest;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Which daily partitions were written, or would be. */
public record DailyBackfillOutput(DailyBackfillRequest request, DailyBackfillJob.Report report)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        DailyBackfillPlan plan = report.plan();
        List<String> lines = new ArrayList<>();
        lines.add(
                plan.steps().isEmpty()
                        ? "Nothing to write: every day of " + plan.days() + " is up to date."
                        : (request.dryRun() ? "Would write " : "Wrote ")
                                + TextFormats.count(plan.due().size(), "partition") + " in "
                                + TextFormats.count(plan.steps().size(), "step") + ", under "
                                + request.source().data().daily());
        lines.add(TextFormats.row("Read", BatchPhrases.reading(report.reading())));
        for (DailyFeatureTable.RewriteReason fault : DailyFeatureTable.RewriteReason.values()) {
            if (!daysWith(fault).isEmpty()) {
                lines.add(TextFormats.row(
                        heading(fault),
                        TextFormats.count(daysWith(fault).size(), "day") + " (" + TextFormats.runs(daysWith(fault))
                                + ")"));
            }
        }
        lines.add(TextFormats.row("Up to date", TextFormats.count(plan.upToDate(), "partition")));
        if (!report.rows().isEmpty()) {
            lines.add(TextFormats.row("Rows", TextFormats.breakdown(report.rows())));
        }
        if (!plan.days().equals(request.days())) {
            lines.add(TextFormats.row(
                    "Left out",
                    new DayRange(plan.days().last().plusDays(1), request.days().last()) + ": not over yet, in UTC"));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        DailyBackfillPlan plan = report.plan();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", request.dryRun());
        json.put("folder", request.source().data().daily().toString());
        json.put("from", plan.days().first().toString());
        json.put("to", plan.days().last().toString());
        json.put("read", BatchPhrases.json(report.reading()));
        json.put("written", plan.due().size());
        json.put("steps", plan.steps().size());
        json.put("upToDate", plan.upToDate());
        Map<String, Object> days = new LinkedHashMap<>();
        for (DailyFeatureTable.RewriteReason fault : DailyFeatureTable.RewriteReason.values()) {
            days.put(
                    fault == DailyFeatureTable.RewriteReason.OTHER_CATALOG
                            ? "otherCatalog"
                            : fault.name().toLowerCase(Locale.ROOT),
                    daysWith(fault).stream().map(LocalDate::toString).toList());
        }
        json.put("days", days);
        json.put("rows", report.rows());
        return json;
    }

    private List<LocalDate> daysWith(DailyFeatureTable.RewriteReason fault) {
        return report.plan().due().stream()
                .filter(due -> due.fault() == fault)
                .map(DailyBackfillPlan.DuePartition::day)
                .distinct()
                .toList();
    }

    private static String heading(DailyFeatureTable.RewriteReason fault) {
        return switch (fault) {
            case MISSING -> "Missing";
            case DAMAGED -> "Damaged";
            case OTHER_CATALOG -> "Old catalog";
            case OUTDATED -> "Outdated";
        };
    }
}
