package dev.openrec.cli.datasets;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.DelimitedFileOptions;
import dev.openrec.cli.options.HistoryFolderOption;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.options.SparkOptions;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.datasets.training.TrainingSetDestination;
import dev.openrec.datasets.training.TrainingSetJob;
import dev.openrec.datasets.training.TrainingSetRequest;
import dev.openrec.ingest.delimited.RowImportOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "training-set", description = "Add to each label the features as they stood at its time.")
public final class TrainingSetCommand extends BaseCommand {
    @Option(
            names = "--labels",
            paramLabel = "FILE",
            required = true,
            description =
                    "A file or folder that import can read, with a user, an item, a time and perhaps a session. '-' is standard input.")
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
            description =
                    "Which column has user, item, session, time or a field of a custom entity, by name, by a path such as user.id, or by position from 1.")
    List<String> columns = new ArrayList<>();

    @Option(
            names = "--features",
            paramLabel = "NAME",
            split = ",",
            description =
                    "Only these features and profile fields, as in event_ctr,'item_*_7d',user_profile_age. Default: all features")
    List<String> features = new ArrayList<>();

    @Mixin
    DelimitedFileOptions delimited;

    @Mixin
    HistoryFolderOption history;

    @Mixin
    SparkOptions spark;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        Map<String, String> mapping = ArgumentParsers.pairs("--columns", columns);
        RowImportOptions rows = new RowImportOptions(
                mapping, null, null, Map.of(), 0, delimited.separator(), delimited.times(), null, delimited.ids());
        TrainingSetRequest request = new TrainingSetRequest(
                data(),
                history.resolve(settings()),
                spark.resolve(settings(), console()),
                labels,
                rows,
                features,
                TrainingSetDestination.of(to, format),
                clock().instant(),
                dryRun.enabled);
        TrainingSetDestination destination = request.to();
        note("Reading " + request.history() + (dryRun.enabled ? "; would write " : "; writing ") + destination.format()
                + " to " + destination + "; Spark on " + request.spark());
        TrainingSetJob.Report report =
                TrainingSetJob.make(request, process().in(), console().out(), console());
        CommandResultPrinter output =
                new TrainingSetPrinter(dryRun.enabled, destination.toString(), destination.format(), report);
        if (destination.isStandardOutput() && !dryRun.enabled) {
            ConsoleTextBuilder.linesOf(output).forEach(this::note);
        } else {
            print(output);
        }
    }
}
