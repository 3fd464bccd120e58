package dev.openrec.cli.ingest;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.row;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.importing.ImportUndoPlan;
import dev.openrec.ingest.importing.PreviousImport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@code import --undo} took out. {@code nextCommand} brings the stores up to date where no stream runs. */
public record ImportUndoOutput(ImportUndoPlan plan, boolean dryRun, String nextCommand) implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add((dryRun ? "Would undo import " : "Undid import ") + undone() + ".");
        lines.add(row(
                "History",
                count(plan.history().size(), "file")
                        + (dryRun ? " to remove" : " removed")
                        + (plan.sharedFiles() == 0
                                ? ""
                                : "; " + count(plan.sharedFiles(), "file") + " kept for another import")));
        if (!plan.rejected().isEmpty()) {
            lines.add(row("Rejected", count(plan.rejected().size(), "file") + (dryRun ? " to remove" : " removed")));
        }
        if (!dryRun) {
            lines.add("A running stream follows by itself. Otherwise, next: " + nextCommand);
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("id", undone().id());
        json.put(
                "files",
                undone().files().stream().map(ImportedFile::name).distinct().toList());
        json.put("historyFiles", plan.history().size());
        json.put("sharedHistoryFiles", plan.sharedFiles());
        json.put("rejectedFiles", plan.rejected().size());
        return json;
    }

    private PreviousImport undone() {
        return plan.imports().get(0);
    }
}
