package dev.openrec.cli.history;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.HistoryFolderOption;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.ingest.search.EntityExplanation;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "explain", description = "List the mutations behind one user, item or session, and which won.")
public final class ExplainCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Parameters(index = "0", paramLabel = "user|item|session", description = "The kind of entity.")
    EntityKind kind = EntityKind.USER;

    @Parameters(index = "1", paramLabel = "ID", description = "Its id. Put -- before one that begins with a dash.")
    String id = "";

    @Option(
            names = "--limit",
            paramLabel = "N",
            order = 1,
            description = "List this many of its newest events. Default: 50")
    int limit = 50;

    @Option(names = "--json", order = 2, description = "Print one JSON object, with each message.")
    boolean json;

    @Mixin
    HistoryFolderOption history;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if (limit < 0) {
            throw new UsageException("--limit cannot be negative.");
        }
        Settings settings = common.settings(openrec);
        ConsolePrinter console = openrec.console;
        console.note("Reading " + history.in(settings));
        EntityExplanation explanation = EntityExplanation.of(
                new Entity(kind, id),
                history.listNotingLosses(settings, console),
                limit,
                openrec.surroundings.clock().instant(),
                console);
        console.print(new ExplainOutput(explanation), json);
        return OpenrecCommand.DONE;
    }
}
