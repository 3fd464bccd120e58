package dev.openrec.cli.datasets;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.EntityKindArgument;
import dev.openrec.cli.options.IcebergOptions;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.export.SnapshotExport;
import dev.openrec.datasets.iceberg.IcebergDestination;
import dev.openrec.datasets.iceberg.IcebergExport;
import dev.openrec.history.files.AtomicOutputFile;
import dev.openrec.history.generation.RebuildGeneration;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Write every snapshot of a generation as JSON lines, CSV or Parquet, or as Iceberg tables.")
public final class ExportCommand extends BaseCommand {
    /** The file formats of {@link SnapshotExport.Format}, and Iceberg. */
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

    @Option(
            names = "--entity",
            paramLabel = "KIND",
            converter = EntityKindArgument.class,
            completionCandidates = EntityKindArgument.class,
            description = "Only one kind of entity: user, item, session or a custom one.")
    @Nullable
    EntityKind kind;

    @Mixin
    RebuildGenerationOption generation;

    @Option(
            names = "--select",
            paramLabel = "[KIND:]COLUMNS",
            description = "For iceberg: [NAME=]COLUMN[:TYPE],... as in user:id=entityId:long,event_count. Repeatable.")
    List<String> selects = new ArrayList<>();

    @Mixin
    IcebergOptions iceberg;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        require(to != null || format == Format.JSONL, "--format " + format + " needs --to PATH.");
        if (to != null && format == Format.ICEBERG) {
            writeTables(to);
        } else {
            writeFile(to == null || to.equals("-") ? null : to);
        }
    }

    private void writeTables(String warehouse) throws IOException {
        refuse("does not go with --format iceberg, which replaces all tables", "--entity");
        require(!warehouse.equals("-"), "--format iceberg needs a warehouse in --to.");
        IcebergDestination tables = iceberg.resolve(warehouse, settings(), console());
        RebuildGeneration source = generation.resolve(data());
        IcebergExport export = IcebergExport.plan(data(), source, tables, selects);
        note("Reading " + source.folder() + (dryRun.enabled ? "; would write " : "; writing ") + tables + "; Spark on "
                + tables.spark());
        if (dryRun.enabled) {
            print(IcebergExportPrinter.ofDryRun(export));
        } else {
            export.run(console());
            print(IcebergExportPrinter.ofExported(export));
        }
    }

    /** Writes to standard output if {@code file} is null. */
    private void writeFile(@Nullable String file) throws IOException {
        refuse("needs --format iceberg", "--select");
        refuse("needs --format iceberg", flagsOf(iceberg));
        String destination = file == null ? "standard output" : AtomicOutputFile.describe(file);
        RebuildGeneration source = generation.resolve(data());
        List<EntityKind> kinds = kind == null ? source.manifest().kinds() : List.of(kind);
        kinds.forEach(one -> EntityKindArgument.requireInGeneration(one, source));
        SnapshotExport export = new SnapshotExport(source, kinds, SnapshotExport.Format.valueOf(format.name()));
        note("Reading " + source.folder() + "; writing " + format + " to " + destination);
        try {
            if (!dryRun.enabled && file == null) {
                // The snapshots are the command's whole output, so no summary follows them.
                export.writeTo(console().out());
                return;
            }
            if (!dryRun.enabled && file != null) {
                AtomicOutputFile.replaceFileNamed(file, export::writeTo);
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + destination, e);
        }
        print(new FileOutput(dryRun.enabled, source.id(), format, destination, export.snapshotCount()));
    }

    private record FileOutput(boolean dryRun, String generation, Format format, String to, long snapshots)
            implements CommandResultPrinter {
        @Override
        public void describe(ConsoleTextBuilder text) {
            String verb = dryRun ? "Would write " : "Wrote ";
            text.line(verb + count(snapshots, "snapshot") + " of generation " + generation + " to " + to);
        }
    }
}
