package dev.openrec.cli;

import dev.openrec.backfill.input.IdFile;
import dev.openrec.backfill.search.EventFilter;
import dev.openrec.backfill.search.Retraction;
import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.RetractSummary;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.Times;
import dev.openrec.core.UsageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "retract", description = "Take events back, such as a bot's clicks. Without --yes, only show them.")
final class RetractCommand implements Callable<Integer> {
    @ParentCommand
    Openrec openrec;

    @Option(
            names = "--users",
            paramLabel = "FILE",
            description = "Only of these users, one id on each line. '-' is standard input.")
    @Nullable
    String users;

    @Option(names = "--items", paramLabel = "FILE", description = "Only on these items.")
    @Nullable
    String items;

    @Option(
            names = "--type",
            paramLabel = "ACTION",
            split = ",",
            description = "Only these actions, as in click,expose.")
    List<String> actions = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "Only events at or after this time (ISO-8601 or epoch seconds).")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only events before this time.")
    @Nullable
    String to;

    @Option(names = "--yes", description = "Append their tombstones to history.")
    boolean yes;

    @Option(names = "--dry-run", description = "Only show them, even with --yes.")
    boolean dryRun;

    @Option(names = "--json", description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    HiveOption hive;

    @Mixin
    CommonOptions common;

    @Override
    public Integer call() throws IOException {
        if ("-".equals(users) && "-".equals(items)) {
            throw new UsageException("Standard input ('-') can be read only once.");
        }
        Settings settings = common.settings(openrec);
        EventFilter filter = new EventFilter(
                users == null ? null : IdFile.read(users, openrec.surroundings.in()),
                items == null ? null : IdFile.read(items, openrec.surroundings.in()),
                actions.isEmpty() ? null : Set.copyOf(actions),
                from == null ? null : Times.moment("--from", from),
                to == null ? null : Times.moment("--to", to));
        boolean writes = yes && !dryRun;
        Console console = openrec.console;
        console.note(
                (writes ? "Reading and writing " : "Reading ") + settings.data().history());
        Retraction job = new Retraction(
                settings.data(), filter, openrec.surroundings.clock().instant(), console);
        String next = openrec.surroundings.command() + " backfill --redis URL" + CommonOptions.dataFlag(settings);
        console.print(
                new RetractSummary(
                        writes ? hive.registering(settings, console, job::run) : job.preview(), writes, next),
                json);
        return Openrec.DONE;
    }
}
