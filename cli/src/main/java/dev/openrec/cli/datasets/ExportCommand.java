package dev.openrec.cli.datasets;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.FlagChecks;
import dev.openrec.cli.options.GenerationOption;
import dev.openrec.cli.options.IcebergOptions;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.export.SnapshotExport;
import dev.openrec.datasets.iceberg.IcebergDestination;
import dev.openrec.datasets.iceberg.IcebergExport;
import dev.openrec.history.files.AtomicOutput;
import dev.openrec.history.generation.Generation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "export",
        description = "Write every snapshot of a generation as JSON lines, CSV or Parquet, or as Iceberg tables.")
public final class ExportCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Spec
    CommandSpec spec;

    /** Those of {@link SnapshotExport.Format}, and one more. */
    enum Format {
        JSONL,
        CSV,
        PARQUET,
        ICEBERG;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(names = "--format", paramLabel = "FORMAT", description = "jsonl (default), csv, parquet or iceberg.")
    Format format = Format.JSONL;

    @Option(
            names = "--to",
            paramLabel = "PATH",
            description =
                    "The file to write or replace; '-' is standard output. Needed for csv and parquet. For iceberg, the warehouse.")
    @Nullable
    String to;

    @Option(names = "--entity", paramLabel = "KIND", description = "Only user, item or session snapshots.")
    @Nullable
    EntityKind kind;

    @Option(
            names = "--select",
            paramLabel = "[KIND:]COLUMNS",
            description = "For iceberg: [NAME=]COLUMN[:TYPE],... as in user:id=entityId:long,event_count. Repeatable.")
    List<String> selects = new ArrayList<>();

    @Mixin
    IcebergOptions iceberg;

    @Mixin
    GenerationOption generation;

    @Option(names = "--dry-run", description = "Print what would be written, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", description = "With --to or --dry-run, print the summary as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if (to == null && format != Format.JSONL) {
            throw new UsageException("--format " + format + " needs --to PATH.");
        }
        if (to != null && format == Format.ICEBERG) {
            writeTables(to);
        } else {
            writeFile();
        }
        return OpenrecCommand.DONE;
    }

    private void writeTables(String warehouse) throws IOException {
        FlagChecks.refuse(spec, Stream.of("--entity"), "does not go with --format iceberg, which replaces both tables");
        if (warehouse.equals("-")) {
            throw new UsageException("--format iceberg needs a warehouse in --to.");
        }
        Settings settings = common.settings(openrec);
        ConsolePrinter console = openrec.console;
        IcebergDestination place = iceberg.in(warehouse, settings, console);
        Generation source = generation.in(settings.data());
        IcebergExport export = new IcebergExport(settings.data(), source, place, selects);
        console.note("Reading " + source.folder() + (dryRun ? "; would write " : "; writing ") + place + "; Spark on "
                + place.spark());
        if (!dryRun) {
            export.run(console);
        }
        console.print(new IcebergExportOutput(export, dryRun), json);
    }

    private void writeFile() throws IOException {
        FlagChecks.refuse(
                spec, Stream.of("--select", "--namespace", "--table", "--master", "--conf"), "needs --format iceberg");
        String file = to == null || to.equals("-") ? null : to;
        String destination = file == null ? "standard output" : AtomicOutput.describe(file);
        SnapshotExport export = new SnapshotExport(
                generation.in(common.settings(openrec).data()),
                kind == null ? List.of(EntityKind.values()) : List.of(kind),
                SnapshotExport.Format.valueOf(format.name()));
        ConsolePrinter console = openrec.console;
        console.note("Reading " + export.generation().folder() + "; writing " + format + " to " + destination);

        try {
            if (!dryRun && file == null) {
                export.writeTo(openrec.out);
                return;
            }
            if (!dryRun && file != null) {
                AtomicOutput.replaceFileNamed(file, export::writeTo);
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + destination, e);
        }
        console.print(new FileExportOutput(export, destination, dryRun), json);
    }
}
