package dev.openrec.cli.datasets;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.command.ProcessContext;
import dev.openrec.cli.options.DelimitedFileOptions;
import dev.openrec.cli.options.FlagChecks;
import dev.openrec.cli.options.HistoryFolderOption;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.options.SparkOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.datasets.training.TrainingSetDestination;
import dev.openrec.datasets.training.TrainingSetJob;
import dev.openrec.datasets.training.TrainingSetRequest;
import dev.openrec.ingest.delimited.RowImportOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "training-set", description = "Add to each label the features as they stood at its time.")
public final class TrainingSetCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Option(
            names = "--labels",
            paramLabel = "FILE",
            required = true,
            description = "CSV or Parquet, with a user, an item, a time and perhaps a session. '-' is standard input.")
    String labels = "";

    @Option(
            names = "--to",
            paramLabel = "PATH",
            required = true,
            description = "The folder of Parquet files, or the CSV file, to write or replace. '-' is standard output.")
    String to = "";

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "parquet or csv. Default: parquet, unless PATH ends in .csv")
    TrainingSetDestination.@Nullable Format format;

    @Option(
            names = "--columns",
            paramLabel = "FIELD=COLUMN",
            split = ",",
            description = "Which column has user, item, session and time, by header name or by position from 1.")
    List<String> columns = new ArrayList<>();

    @Option(
            names = "--features",
            paramLabel = "NAME",
            split = ",",
            description = "Only these, as in user_event_count,event_ctr,'item_*_7d'. Default: all")
    List<String> features = new ArrayList<>();

    @Mixin
    DelimitedFileOptions delimited;

    @Mixin
    HistoryFolderOption history;

    @Mixin
    SparkOptions spark;

    @Option(
            names = "--dry-run",
            order = 706,
            description = "Check the labels and print the summary, but write nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 707, description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        Settings settings = common.settings(openrec);
        ConsolePrinter console = openrec.console;
        TrainingSetRequest request = new TrainingSetRequest(
                settings.data(),
                history.in(settings),
                spark.setup(settings, console),
                labels,
                new RowImportOptions(
                        FlagChecks.pairs("--columns", columns),
                        null,
                        null,
                        Map.of(),
                        0,
                        delimited.separator(),
                        delimited.dateOrder,
                        null,
                        delimited.ids()),
                features,
                TrainingSetDestination.of(to, format),
                openrec.surroundings.clock().instant(),
                dryRun);
        console.note("Reading " + request.history() + (dryRun ? "; would write " : "; writing ")
                + request.to().format() + " to " + request.to() + "; Spark on " + request.spark());
        ProcessContext around = openrec.surroundings;
        TrainingSetOutput summary = new TrainingSetOutput(
                request.to(), TrainingSetJob.make(request, around.in(), openrec.out, console), dryRun);
        if (request.to().isStandardOutput() && !dryRun) {
            summary.lines().forEach(console::note);
        } else {
            console.print(summary, json);
        }
        return OpenrecCommand.DONE;
    }
}
