package dev.openrec.cli.ingest;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.counts;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.total;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.ingest.importing.ImportReport;
import dev.openrec.ingest.importing.PreviousImport;
import dev.openrec.ingest.mapping.MappingPreview;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an import has done, or would do. */
record ImportSummaryPrinter(
        ImportReport report, MappingPreviewPrinter preview, DataFolder data, boolean dryRun, String nextCommand)
        implements CommandResultPrinter {
    private static final int ACTIONS_SHOWN = 20;

    record Json(
            boolean dryRun,
            @Nullable String id,
            List<String> replaced,
            FileLocation history,
            long records,
            long imported,
            Map<String, Long> importedByEntity,
            long deletes,
            long filtered,
            long erased,
            long expired,
            long rejected,
            Map<String, Long> rejectedByReason,
            List<String> firstRejected,
            @Nullable FileLocation rejectedFile,
            @Nullable Instant firstTime,
            @Nullable Instant lastTime,
            Map<String, Long> actions,
            List<String> unusedActions,
            List<String> notes,
            int files,
            int newFiles,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<MappingPreview> preview) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        preview.describe(text);
        text.line((dryRun ? "Would import " : "Imported ")
                + (report.imported().isEmpty()
                        ? "nothing: every record is " + (report.excluded().isEmpty() ? "filtered" : "left out")
                        : counts(report.imported()))
                + ".");
        if (report.firstTime() != null) {
            text.row("Times", report.firstTime() + " to " + report.lastTime());
        }
        if (!report.actions().isEmpty()) {
            describeActions(text);
        }
        if (report.deletes() > 0) {
            text.row("Deletes", number(report.deletes()) + ", included in the total");
        }
        if (report.filtered() > 0) {
            text.row("Filtered", number(report.filtered()));
        }
        report.excluded()
                .forEach((reason, records) -> text.row(
                        "Left out",
                        count(records, "record")
                                + (reason.equals("erased") ? " of erased users" : " from before the cut-off")));
        long rejected = total(report.rejected());
        String keptIn = report.rejectedFile() == null ? "" : ", kept in " + report.rejectedFile();
        text.row(
                "Rejected",
                rejected == 0 ? "0" : number(rejected) + " (" + breakdown(report.rejected()) + ")" + keptIn);
        report.firstRejected().forEach(example -> text.row("", example));
        report.notes().forEach(text::note);
        report.replaced().forEach(earlier -> text.row(dryRun ? "Replaces" : "Replaced", "import " + earlier));
        if (!dryRun && !report.imported().isEmpty()) {
            int known = report.files() - report.newFiles();
            String alreadyThere = known == 0 ? "" : "; " + number(known) + " already there";
            text.row("History", count(report.newFiles(), "new file") + alreadyThere);
            text.row("Import id", report.id() + ", for import --undo");
            text.line("Next: " + nextCommand);
        }
    }

    @Override
    public Json json() {
        return new Json(
                dryRun,
                report.id(),
                report.replaced().stream().map(PreviousImport::id).toList(),
                data.history(),
                report.records(),
                total(report.imported()),
                report.imported(),
                report.deletes(),
                report.filtered(),
                report.excluded().getOrDefault("erased", 0L),
                report.excluded().getOrDefault("expired", 0L),
                total(report.rejected()),
                report.rejected(),
                report.firstRejected(),
                report.rejectedFile(),
                report.firstTime(),
                report.lastTime(),
                report.actions(),
                report.unusedActions(),
                report.notes(),
                report.files(),
                report.newFiles(),
                preview.json());
    }

    private void describeActions(ConsoleTextBuilder text) {
        Map<String, Long> shown = new LinkedHashMap<>();
        report.actions().entrySet().stream().limit(ACTIONS_SHOWN).forEach(e -> shown.put(e.getKey(), e.getValue()));
        text.row(
                "Actions",
                breakdown(shown) + (shown.size() < report.actions().size() ? ", and more (see --json)" : ""));
        List<String> unused =
                report.unusedActions().stream().filter(shown::containsKey).toList();
        if (unused.isEmpty()) {
            return;
        }
        text.row("", "No feature uses " + String.join(", ", unused) + ": such events count only in totals.");
        text.row("", "Features know " + String.join(", ", report.usedActions()) + ".");
        if (!unused.equals(List.of(ImportReport.NO_ACTION))) {
            String remedy = dryRun
                    ? "add --types OLD=NEW."
                    : "import them again with --types OLD=NEW and a higher --revision (the default is 0).";
            text.row("", "To rename an action in rows, " + remedy);
        }
    }
}
