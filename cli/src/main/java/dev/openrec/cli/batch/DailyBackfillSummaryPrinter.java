package dev.openrec.cli.batch;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.camelCase;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.dayRanges;

import dev.openrec.backfill.daily.DailyBackfillJob;
import dev.openrec.backfill.daily.DailyBackfillPlan;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.files.FileLocation;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The daily partitions that {@code backfill --from} has written, or would write. */
record DailyBackfillSummaryPrinter(DailyBackfillJob job, DailyBackfillJob.Report report)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            FileLocation folder,
            LocalDate from,
            LocalDate to,
            HistoryReadSummary read,
            int written,
            int steps,
            long upToDate,
            Map<String, List<LocalDate>> days,
            Map<String, Long> rows) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        DailyBackfillPlan plan = report.plan();
        if (plan.steps().isEmpty()) {
            text.line("Nothing to write: every day of " + plan.days() + " is up to date.");
        } else {
            text.line((job.dryRun() ? "Would write " : "Wrote ")
                    + count(plan.due().size(), "partition") + " in "
                    + count(plan.steps().size(), "step") + ", under "
                    + job.source().data().daily());
        }
        text.row("Read", HistoryReadSummary.of(report.reading()).describe());
        for (DailyFeatureTable.RewriteReason fault : DailyFeatureTable.RewriteReason.values()) {
            List<LocalDate> days = daysWith(fault);
            if (!days.isEmpty()) {
                text.row(label(fault), count(days.size(), "day") + " (" + dayRanges(days) + ")");
            }
        }
        text.row("Up to date", count(plan.upToDate(), "partition"));
        if (!report.rows().isEmpty()) {
            text.row("Rows", breakdown(report.rows()));
        }
        if (!plan.days().equals(job.days())) {
            DayRange unfinished =
                    new DayRange(plan.days().last().plusDays(1), job.days().last());
            text.row("Left out", unfinished + ": not over yet, in UTC");
        }
    }

    @Override
    public Json json() {
        DailyBackfillPlan plan = report.plan();
        Map<String, List<LocalDate>> days = new LinkedHashMap<>();
        Stream.of(DailyFeatureTable.RewriteReason.values())
                .forEach(fault -> days.put(camelCase(fault), daysWith(fault)));
        return new Json(
                job.dryRun(),
                job.source().data().daily(),
                plan.days().first(),
                plan.days().last(),
                HistoryReadSummary.of(report.reading()),
                plan.due().size(),
                plan.steps().size(),
                plan.upToDate(),
                days,
                report.rows());
    }

    private List<LocalDate> daysWith(DailyFeatureTable.RewriteReason fault) {
        return report.plan().due().stream()
                .filter(due -> due.fault() == fault)
                .map(DailyBackfillPlan.DuePartition::day)
                .distinct()
                .toList();
    }

    private static String label(DailyFeatureTable.RewriteReason fault) {
        return switch (fault) {
            case MISSING -> "Missing";
            case DAMAGED -> "Damaged";
            case OTHER_CATALOG -> "Old catalog";
            case OUTDATED -> "Outdated";
        };
    }
}
