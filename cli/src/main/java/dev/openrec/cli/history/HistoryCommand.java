package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.HistoryFolderOption;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryCompaction;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.ingest.search.HistoryInspection;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "history", description = "Report on history's files, or merge the small ones of finished days.")
public final class HistoryCommand extends BaseCommand {
    enum Action {
        INSPECT,
        COMPACT
    }

    @Parameters(
            paramLabel = "inspect|compact",
            description = "inspect: days, gaps, small files, junk, repeats and the hottest entities. compact: merge.")
    Action action = Action.INSPECT;

    @Mixin
    HistoryFolderOption history;

    @Mixin
    SharedOptionMixins.Wait waitForLock;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        FileLocation folder = history.resolve(settings());
        if (action == Action.INSPECT) {
            note("Reading " + folder);
            HistoryListing listing = history.listAndNoteLosses(settings(), console());
            print(new HistoryInspectionPrinter(HistoryInspection.of(listing, console())));
            return;
        }
        require(
                folder.equals(data().history()),
                "compact changes only a data folder's own history. Name that folder with --data.");
        note((dryRun.enabled ? "Reading " : "Reading and writing ") + folder);
        HistoryCompaction job = new HistoryCompaction(data(), clock());
        HistoryCompaction.Plan plan = dryRun.enabled ? job.plan() : job.run(waitForLock.whenBusy(), console());
        long merged =
                plan.merges().stream().mapToLong(merge -> merge.files().size()).sum();
        long deleted = plan.cleanups().stream()
                .mapToLong(HistoryCompaction.SourceCleanup::files)
                .sum();
        print(new CompactOutput(dryRun.enabled, merged, plan.merges().size(), deleted, merged + plan.waiting()));
    }

    /** Each number counts files. */
    private record CompactOutput(boolean dryRun, long merged, int into, long deleted, long kept)
            implements CommandResultPrinter {
        @Override
        public void describe(ConsoleTextBuilder text) {
            if (into == 0) {
                text.line("Nothing to merge: no finished day has several small files.");
            } else {
                text.line((dryRun ? "Would merge " : "Merged ") + count(merged, "small file") + " into " + number(into)
                        + ".");
            }
            if (deleted > 0) {
                text.row(dryRun ? "To delete" : "Deleted", count(deleted, "file") + ", merged a day or more ago");
            }
            if (kept > 0) {
                text.row(
                        "Kept",
                        count(kept, "old file")
                                + ", for jobs that still read them; a run at least a day after the merge deletes them");
            }
        }
    }
}
