package dev.openrec.cli.ingest;

import static dev.openrec.cli.output.HumanReadableFormats.count;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.importing.ImportUndoPlan;
import dev.openrec.ingest.importing.PreviousImport;
import java.util.List;

/** What {@code import --undo} has removed, or would remove. */
record ImportUndoPrinter(ImportUndoPlan plan, boolean dryRun, String nextCommand) implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            String id,
            List<String> files,
            int historyFiles,
            long sharedHistoryFiles,
            int rejectedFiles) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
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
