package dev.openrec.cli.ingest;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.TimeArguments;
import dev.openrec.core.UsageException;
import dev.openrec.ingest.input.IdListFile;
import dev.openrec.ingest.search.RetractionFilter;
import dev.openrec.ingest.search.RetractionJob;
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
public final class RetractCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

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
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if ("-".equals(users) && "-".equals(items)) {
            throw new UsageException("Standard input ('-') can be read only once.");
        }
        Settings settings = common.settings(openrec);
        RetractionFilter filter = new RetractionFilter(
                users == null ? null : IdListFile.read(users, openrec.surroundings.in()),
                items == null ? null : IdListFile.read(items, openrec.surroundings.in()),
                actions.isEmpty() ? null : Set.copyOf(actions),
                from == null ? null : TimeArguments.moment("--from", from),
                to == null ? null : TimeArguments.moment("--to", to));
        boolean writes = yes && !dryRun;
        ConsolePrinter console = openrec.console;
        console.note(
                (writes ? "Reading and writing " : "Reading ") + settings.data().history());
        RetractionJob job = new RetractionJob(
                settings.data(), filter, openrec.surroundings.clock().instant(), console);
        String next = openrec.surroundings.command() + " backfill --redis URL" + SettingsOptions.dataFlag(settings);
        console.print(
                new RetractOutput(writes ? hive.registering(settings, console, job::run) : job.preview(), writes, next),
                json);
        return OpenrecCommand.DONE;
    }
}
