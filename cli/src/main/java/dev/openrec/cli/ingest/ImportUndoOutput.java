package dev.openrec.cli.ingest;

import static dev.openrec.cli.output.TextFormats.count;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextOutput;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.importing.ImportUndoPlan;
import dev.openrec.ingest.importing.PreviousImport;
import java.util.List;

/** What {@code import --undo} has removed, or would remove. */
record ImportUndoOutput(ImportUndoPlan plan, boolean dryRun, String nextCommand) implements CommandOutput {
    record Json(
            boolean dryRun,
            String id,
            List<String> files,
            int historyFiles,
            long sharedHistoryFiles,
            int rejectedFiles) {}

    @Override
    public void describe(TextOutput text) {
        String removed = dryRun ? " to remove" : " removed";
        String kept =
                plan.sharedFiles() == 0 ? "" : "; " + count(plan.sharedFiles(), "file") + " kept for another import";
        text.line((dryRun ? "Would undo import " : "Undid import ")
                + plan.imports().get(0) + ".");
        text.row("History", count(plan.history().size(), "file") + removed + kept);
        if (!plan.rejected().isEmpty()) {
            text.row("Rejected", count(plan.rejected().size(), "file") + removed);
        }
        if (!dryRun) {
            text.line("A running stream picks up the change. Otherwise, next: " + nextCommand);
        }
    }

    @Override
    public Json json() {
        PreviousImport undone = plan.imports().get(0);
        List<String> files =
                undone.files().stream().map(ImportedFile::name).distinct().toList();
        return new Json(
                dryRun,
                undone.id(),
                files,
                plan.history().size(),
                plan.sharedFiles(),
                plan.rejected().size());
    }
}
