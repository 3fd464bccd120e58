package dev.openrec.cli.history;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.HistoryFolderOption;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryCompaction;
import dev.openrec.ingest.search.HistoryInspection;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "history", description = "Report on history's files, or merge the small ones of finished days.")
public final class HistoryCommand implements Callable<Integer> {
    enum Action {
        INSPECT,
        COMPACT
    }

    @ParentCommand
    OpenrecCommand openrec;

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
    HistoryFolderOption history;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        Settings settings = common.settings(openrec);
        DataFolder data = settings.data();
        FileLocation folder = history.in(settings);
        ConsolePrinter console = openrec.console;
        if (action == Action.INSPECT) {
            console.note("Reading " + folder);
            console.print(
                    new HistoryInspectionOutput(
                            HistoryInspection.of(history.listNotingLosses(settings, console), console)),
                    json);
            return OpenrecCommand.DONE;
        }
        if (!folder.equals(data.history())) {
            throw new UsageException("compact changes only a data folder's own history. Name that folder with --data.");
        }
        console.note((dryRun ? "Reading " : "Reading and writing ") + folder);
        HistoryCompaction job = new HistoryCompaction(data, openrec.surroundings.clock());
        console.print(
                new CompactionOutput(
                        dryRun
                                ? job.plan()
                                : job.run(JobWorkspace.whenBatchJobRuns(data, waitForTurn, console), console),
                        dryRun),
                json);
        return OpenrecCommand.DONE;
    }
}
