package dev.openrec.cli.ingest;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.DelimitedFileOptions;
import dev.openrec.cli.options.FlagChecks;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.ingest.delimited.RowImportOptions;
import dev.openrec.ingest.importing.ImportJob;
import dev.openrec.ingest.importing.ImportRequest;
import dev.openrec.ingest.importing.ImportRequest.EqualRows;
import dev.openrec.ingest.importing.ImportRequest.OnConflict;
import dev.openrec.ingest.importing.ImportUndoJob;
import dev.openrec.ingest.importing.RejectionLimit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "import", description = "Append messages (JSON lines) or rows (CSV and the like) to history.")
public final class ImportCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @ParentCommand
    OpenrecCommand openrec;

    @Parameters(
            paramLabel = "FILE",
            arity = "0..*",
            description = "Plain, gzip, or a tar archive of one file. '-' is standard input.")
    List<String> files = new ArrayList<>();

    @Option(
            names = "--manifest",
            paramLabel = "FILE",
            description =
                    "What sha256sum printed for the files. Import nothing unless they all match. Without FILE, import all of them.")
    @Nullable
    String manifest;

    @Option(
            names = "--entity",
            paramLabel = "KIND",
            description = "What rows and bare messages are: event (default), user or item.")
    EntityType entity = EntityType.EVENT;

    @Option(
            names = "--columns",
            paramLabel = "FIELD=COLUMN",
            split = ",",
            description =
                    "Which column fills each field, by header name or by position from 1. Event fields: user, item,"
                            + " time, id, type, value, scene, session, trace, category, subcategory, price.")
    List<String> columns = new ArrayList<>();

    @Option(names = "--type", paramLabel = "ACTION", description = "The action of every row.")
    @Nullable
    String action;

    @Option(
            names = "--types",
            paramLabel = "OLD=NEW",
            split = ",",
            description = "Rename actions, as in pv=click,fav=collect.")
    List<String> renamedActions = new ArrayList<>();

    @Option(
            names = "--scene",
            paramLabel = "SCENE",
            description = "The scene of every row. Without one it is 'default'.")
    @Nullable
    String scene;

    @Option(
            names = "--revision",
            paramLabel = "N",
            description = "Add N ms to each row's occurredAt, so that a corrected import wins.")
    long revision;

    @Option(names = "--overlapping", description = "The files overlap: equal rows in two of them are one event.")
    boolean overlapping;

    @Option(
            names = "--parts",
            description = "The files are parts of one table: equal rows in two of them are two events.")
    boolean parts;

    @Option(names = "--replace", description = "Take out the earlier import of these files or rows.")
    boolean replace;

    @Option(
            names = "--add-anyway",
            description = "Import the rows even if an earlier import has them under other ids or with other values.")
    boolean addAnyway;

    @Option(
            names = "--undo",
            description = "Take an earlier import back out. Name its files, or its id in place of FILE.")
    boolean undo;

    @Option(
            names = "--max-rejected",
            paramLabel = "N|SHARE",
            description = "Import nothing if more records than this are bad. Default: 1%%, or one record.")
    String maxRejected = RejectionLimit.DEFAULT;

    @Mixin
    DelimitedFileOptions delimited;

    @Option(
            names = "--decimal",
            paramLabel = "point|comma",
            description = "The decimal mark in a number such as 1,234.")
    RowImportOptions.@Nullable DecimalMark decimalMark;

    @Option(names = "--dry-run", description = "Check the files and print the summary, but write nothing.")
    boolean dryRun;

    @Option(names = "--json", description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    HiveOption hive;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if (undo) {
            return undo();
        }
        if (parts) {
            FlagChecks.refuse(spec, Stream.of("--overlapping"), "contradicts --parts");
        }
        if (replace) {
            FlagChecks.refuse(spec, Stream.of("--add-anyway"), "contradicts --replace");
        }
        if (files.isEmpty() && manifest == null) {
            throw new UsageException("Name a FILE to import, or a --manifest that lists some.");
        }
        Settings settings = common.settings(openrec);
        RowImportOptions rows = new RowImportOptions(
                FlagChecks.pairs("--columns", columns),
                action,
                scene,
                FlagChecks.pairs("--types", renamedActions),
                revision,
                delimited.separator(),
                delimited.dateOrder,
                decimalMark,
                delimited.ids());
        ImportRequest request = new ImportRequest(
                settings.data(),
                files,
                manifest,
                entity,
                rows,
                equalRows(),
                onConflict(),
                RejectionLimit.parse(maxRejected),
                new FeatureCatalogStore(settings.data()).inUse());
        ConsolePrinter console = openrec.console;
        console.note((dryRun ? "Dry run: would import into " : "Importing into ")
                + request.data().history());

        ImportJob job = new ImportJob(request, openrec.surroundings.in(), openrec.surroundings.clock(), console);

        console.print(
                new ImportOutput(
                        dryRun ? job.dryRun() : hive.registering(settings, console, job::run),
                        request.data(),
                        dryRun,
                        rebuildCommand(settings)),
                json);
        return OpenrecCommand.DONE;
    }

    private int undo() throws IOException {
        FlagChecks.refuse(
                spec,
                Stream.of(
                        "--manifest",
                        "--entity",
                        "--columns",
                        "--type",
                        "--types",
                        "--scene",
                        "--revision",
                        "--overlapping",
                        "--parts",
                        "--replace",
                        "--add-anyway",
                        "--max-rejected",
                        "--separator",
                        "--date-order",
                        "--null-ids",
                        "--decimal"),
                "does not apply to --undo");
        if (files.isEmpty()) {
            throw new UsageException("--undo needs the files that were imported, or the import's id.");
        }
        Settings settings = common.settings(openrec);
        ImportUndoJob request = new ImportUndoJob(settings.data(), files, openrec.console);
        openrec.console.print(
                new ImportUndoOutput(dryRun ? request.plan() : request.run(), dryRun, rebuildCommand(settings)), json);
        return OpenrecCommand.DONE;
    }

    private EqualRows equalRows() {
        if (parts) {
            return EqualRows.SEPARATE_EVENTS;
        }
        return overlapping ? EqualRows.ONE_EVENT : EqualRows.AMBIGUOUS;
    }

    private OnConflict onConflict() {
        if (replace) {
            return OnConflict.REPLACE;
        }
        return addAnyway ? OnConflict.ADD : OnConflict.REFUSE;
    }

    private String rebuildCommand(Settings settings) {
        return openrec.surroundings.command() + " rebuild --from-history" + SettingsOptions.dataFlag(settings);
    }
}
