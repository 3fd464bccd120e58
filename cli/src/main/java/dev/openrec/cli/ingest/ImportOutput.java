package dev.openrec.cli.ingest;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.row;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.ingest.importing.ImportReport;
import dev.openrec.ingest.importing.PreviousImport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What an import did. {@code nextCommand} rebuilds from it. */
public record ImportOutput(ImportReport report, DataFolder data, boolean dryRun, String nextCommand)
        implements CommandOutput {
    private static final int ACTIONS_SHOWN = 20;

    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add((dryRun ? "Would import " : "Imported ") + TextFormats.counts(report.imported()) + ".");
        if (report.firstTime() != null) {
            lines.add(row("Times", report.firstTime() + " to " + report.lastTime()));
        }
        addActions(lines);
        long rejected = TextFormats.total(report.rejected());
        lines.add(row(
                "Rejected",
                rejected == 0
                        ? "0"
                        : TextFormats.number(rejected) + " (" + TextFormats.breakdown(report.rejected()) + ")"
                                + (report.rejectedFile() == null ? "" : ", kept in " + report.rejectedFile())));
        report.firstRejected().forEach(example -> lines.add(row("", example)));
        report.notes().forEach(note -> lines.add(row("Note", note)));
        report.replaced().forEach(earlier -> lines.add(row(dryRun ? "Replaces" : "Replaced", "import " + earlier)));
        if (!dryRun) {
            int known = report.files() - report.newFiles();
            lines.add(row(
                    "History",
                    count(report.newFiles(), "new file")
                            + (known == 0 ? "" : "; " + TextFormats.number(known) + " already there")));
            lines.add(row("Import id", report.id() + ", for import --undo"));
            lines.add("Next: " + nextCommand);
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("id", report.id());
        json.put("replaced", report.replaced().stream().map(PreviousImport::id).toList());
        json.put("history", data.history().toString());
        json.put("records", report.records());
        json.put("imported", TextFormats.total(report.imported()));
        json.put("importedByEntity", report.imported());
        json.put("rejected", TextFormats.total(report.rejected()));
        json.put("rejectedByReason", report.rejected());
        json.put("firstRejected", report.firstRejected());
        json.put("rejectedFile", Objects.toString(report.rejectedFile(), null));
        json.put("firstTime", Objects.toString(report.firstTime(), null));
        json.put("lastTime", Objects.toString(report.lastTime(), null));
        json.put("actions", report.actions());
        json.put("unusedActions", report.unusedActions());
        json.put("notes", report.notes());
        json.put("files", report.files());
        json.put("newFiles", report.newFiles());
        return json;
    }

    private void addActions(List<String> lines) {
        if (report.actions().isEmpty()) {
            return;
        }
        Map<String, Long> shown = new LinkedHashMap<>();
        report.actions().entrySet().stream().limit(ACTIONS_SHOWN).forEach(e -> shown.put(e.getKey(), e.getValue()));
        lines.add(row(
                "Actions",
                TextFormats.breakdown(shown)
                        + (shown.size() < report.actions().size() ? ", and more (see --json)" : "")));
        List<String> unused =
                report.unusedActions().stream().filter(shown::containsKey).toList();
        if (!unused.isEmpty()) {
            lines.add(row("", "No feature uses " + String.join(", ", unused) + ": such events count only in totals."));
            lines.add(row("", "Features know " + String.join(", ", report.usedActions()) + "."));
            if (!unused.equals(List.of(ImportReport.NO_ACTION))) {
                lines.add(
                        row(
                                "",
                                dryRun
                                        ? "To rename an action in rows, add --types OLD=NEW."
                                        : "To rename an action in rows, import them again with --types OLD=NEW and a higher --revision (the default is 0)."));
            }
        }
    }
}
