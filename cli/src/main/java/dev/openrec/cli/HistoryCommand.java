package dev.openrec.cli;

import dev.openrec.backfill.search.Inspection;
import dev.openrec.cli.output.CompactionSummary;
import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.InspectionTable;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.Compaction;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "history", description = "Report on history's files, or merge the small ones of finished days.")
final class HistoryCommand implements Callable<Integer> {
    enum Action {
        INSPECT,
        COMPACT
    }

    @ParentCommand
    Openrec openrec;

    @Parameters(
            paramLabel = "inspect|compact",
            description = "inspect: days, gaps, small files, junk, repeats and the hottest entities. compact: merge.")
    Action action = Action.INSPECT;

    @Option(
            names = "--wait",
            order = 1,
            description = "Queue behind a batch job on this data folder, instead of failing.")
    boolean waitForTurn;

    @Option(names = "--dry-run", order = 2, description = "Print what compact would do, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 3, description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    HistoryOption history;

    @Mixin
    CommonOptions common;

    @Override
    public Integer call() throws IOException {
        Settings settings = common.settings(openrec);
        DataFolder data = settings.data();
        Location folder = history.in(settings);
        Console console = openrec.console;
        if (action == Action.INSPECT) {
            console.note("Reading " + folder);
            console.print(new InspectionTable(Inspection.of(history.inNotingLosses(settings, console), console)), json);
            return Openrec.DONE;
        }
        if (!folder.equals(data.history())) {
            throw new UsageException("compact changes only a data folder's own history. Name that folder with --data.");
        }
        console.note((dryRun ? "Reading " : "Reading and writing ") + folder);
        Compaction job = new Compaction(data, openrec.surroundings.clock());
        console.print(
                new CompactionSummary(
                        dryRun ? job.plan() : job.run(Workspace.batchQueue(data, waitForTurn, console), console),
                        dryRun),
                json);
        return Openrec.DONE;
    }
}
