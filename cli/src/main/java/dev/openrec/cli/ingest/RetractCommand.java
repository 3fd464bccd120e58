package dev.openrec.cli.ingest;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.Settings;
import dev.openrec.ingest.input.IdListFile;
import dev.openrec.ingest.search.EventsToRetractFilter;
import dev.openrec.ingest.search.RetractionJob;
import dev.openrec.ingest.search.RetractionStatistics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "retract", description = "Take events back, such as a bot's clicks. Without --yes, only show them.")
public final class RetractCommand extends BaseCommand {
    @Option(
            names = "--users",
            paramLabel = "FILE",
            description = "Only events of the users in this file, one id on each line. '-' is standard input.")
    @Nullable
    String users;

    @Option(names = "--items", paramLabel = "FILE", description = "Only events on the items in this file.")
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

    @Option(names = "--yes", description = "Append the matched events' tombstones to history.")
    boolean yes;

    @Mixin
    HiveOption hive;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        require(!("-".equals(users) && "-".equals(items)), "Standard input ('-') can be read only once.");
        Settings settings = settings();
        EventsToRetractFilter filter = new EventsToRetractFilter(
                users == null ? null : IdListFile.read(users, process().in()),
                items == null ? null : IdListFile.read(items, process().in()),
                actions.isEmpty() ? null : Set.copyOf(actions),
                from == null ? null : ArgumentParsers.instant("--from", from),
                to == null ? null : ArgumentParsers.instant("--to", to));
        boolean writes = yes && !dryRun.enabled;
        note((writes ? "Reading and writing " : "Reading ") + data().history());
        RetractionJob job = new RetractionJob(data(), filter, clock().instant(), console());
        RetractionStatistics matched = writes ? hive.runAndRegister(settings, console(), job::run) : job.preview();
        print(new RetractPrinter(matched, writes, suggester().command("backfill --redis URL")));
    }
}
