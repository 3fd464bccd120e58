package dev.openrec.cli;

import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.ExportSummary;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.stores.export.Export;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "export", description = "Write every snapshot of a generation as JSON lines, CSV or Parquet.")
final class ExportCommand implements Callable<Integer> {
    @ParentCommand
    Openrec openrec;

    @Option(names = "--format", paramLabel = "FORMAT", description = "jsonl (default), csv or parquet.")
    Export.Format format = Export.Format.JSONL;

    @Option(
            names = "--to",
            paramLabel = "PATH",
            description = "The file to write or replace; '-' is standard output. Needed for csv and parquet.")
    @Nullable
    String to;

    @Option(names = "--entity", paramLabel = "KIND", description = "Only user, item or session snapshots.")
    @Nullable
    EntityKind kind;

    @Mixin
    GenerationOption generation;

    @Option(names = "--dry-run", description = "Print what would be written, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", description = "With --to or --dry-run, print the summary as one JSON object.")
    boolean json;

    @Mixin
    CommonOptions common;

    @Override
    public Integer call() throws IOException {
        if (to == null && format != Export.Format.JSONL) {
            throw new UsageException("--format " + format + " needs --to PATH.");
        }
        File file = to == null || to.equals("-") ? null : new File(to);
        String destination = file == null ? "standard output" : file.getAbsolutePath();
        Export export = new Export(
                generation.in(common.settings(openrec).data()),
                kind == null ? List.of(EntityKind.values()) : List.of(kind),
                format);
        Console console = openrec.console;
        console.note("Reading " + export.generation().folder() + "; writing " + format + " to " + destination);

        try {
            if (!dryRun && file == null) {
                export.writeTo(openrec.out);
                return Openrec.DONE;
            }
            if (!dryRun && file != null) {
                export.writeTo(file);
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + destination, e);
        }
        console.print(new ExportSummary(export, destination, dryRun), json);
        return Openrec.DONE;
    }
}
