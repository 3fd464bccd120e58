package dev.openrec.cli.ingest;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.ingest.rejected.RejectedRecordQuery;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "rejected", description = "List the records that were set aside, or print them for mending.")
public final class RejectedCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Option(
            names = "--print",
            description = "Print the records themselves, in a form that import takes once they are mended.")
    boolean print;

    @Option(
            names = "--reason",
            paramLabel = "REASON",
            description = "Only those rejected for this reason, as in bad-time.")
    @Nullable
    String reason;

    @Option(
            names = "--source",
            paramLabel = "NAME",
            description = "Only those from this topic or file, as the list names it.")
    @Nullable
    String source;

    @Option(names = "--entity", paramLabel = "KIND", description = "Only users, items or events.")
    @Nullable
    EntityType entity;

    @Option(names = "--json", description = "Print the list as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if (print && json) {
            throw new UsageException("Give either --print or --json, not both.");
        }
        Settings settings = common.settings(openrec);
        RejectedRecordQuery records = new RejectedRecordQuery(settings.data(), reason, source, entity);
        ConsolePrinter console = openrec.console;
        console.note("Reading " + settings.data().rejected());
        if (print) {
            RejectedRecordQuery.PrintResult printed =
                    records.print(console.verbatim(openrec.surroundings.outIsTerminal()));
            RejectedListOutput.notesOn(printed, openrec.surroundings.command(), SettingsOptions.dataFlag(settings))
                    .forEach(console::note);
        } else {
            console.print(new RejectedListOutput(records.groups()), json);
        }
        return OpenrecCommand.DONE;
    }
}
