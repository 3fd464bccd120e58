package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.quoteForShell;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.cli.options.RemovalOptions;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.RetentionSettings;
import dev.openrec.cli.settings.Settings;
import dev.openrec.ingest.input.IdListFile;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.retention.removal.ErasureCheck;
import dev.openrec.retention.removal.ErasureJob;
import dev.openrec.retention.removal.RemovalRequest;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "erase",
        description = "Remove users and all that they have done, for good. Without --yes, only show what would go.")
public final class EraseCommand extends BaseCommand {
    @Option(
            names = "--users",
            paramLabel = "FILE",
            description =
                    "The users, one id on each line. '-' is standard input. Without it, remove what is left of the users who were erased before.")
    @Nullable
    String users;

    @Option(
            names = "--check",
            description = "Search for anything that is left of erased users, and exit 3 if there is any.")
    boolean check;

    @Mixin
    RemovalOptions options;

    @Override
    protected void run() throws IOException {
        if (check) {
            refuse("cannot go with --check", "--yes");
        }
        Settings settings = settings();
        Set<String> ids =
                users == null ? Set.of() : IdListFile.read(users, process().in());
        RemovalRequest request = options.resolve(settings, RetentionSettings.of(settings, console()), console());
        if (check) {
            ErasureCheck.Report report = new ErasureCheck(request, ids).run(clock(), console());
            print(new ErasureCheckPrinter(request, report));
            exitStatus = report.pending().isEmpty() ? ExitStatus.DONE : ExitStatus.CHECK_FAILED;
        } else {
            RecallBuildPublisher recall =
                    RecallSettings.publisher(settings, data().history(), options.takeover(), console());
            print(new ErasurePrinter(
                    request, new ErasureJob(request, ids, recall).run(clock(), console()), checkCommand()));
        }
    }

    /** The check must look at the same stores. A URL is not repeated, since it may hold a password. */
    private String checkCommand() {
        StringBuilder arguments = new StringBuilder("erase --check");
        configFiles.forEach(file -> arguments.append(" --config ").append(quoteForShell(file.toString())));
        return suggester().command(arguments + (isGiven("--redis") ? " --redis URL" : ""));
    }
}
