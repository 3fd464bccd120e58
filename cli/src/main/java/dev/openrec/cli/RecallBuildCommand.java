package dev.openrec.cli;

import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.RecallPlan;
import dev.openrec.cli.output.RecallSummary;
import dev.openrec.cli.settings.Places;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.rebuild.Source;
import dev.openrec.recall.RecallBuild;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "build", description = "Compute similar and hot items from history, and publish them.")
final class RecallBuildCommand implements Callable<Integer> {
    @ParentCommand
    RecallCommand recall;

    @Option(
            names = "--redis",
            paramLabel = "URL",
            order = 701,
            description = "The Redis for the item-cf-i2i: and hot: sets, as in redis://127.0.0.1:6379")
    @Nullable
    String redis;

    @Option(names = "--adopt", order = 702, description = "Write to a Redis that another data folder has fed.")
    boolean adopt;

    @Mixin
    SourceOptions input;

    @Option(names = "--dry-run", order = 706, description = "Print what would be written, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 707, description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    CommonOptions common;

    @Override
    public Integer call() throws IOException {
        Openrec openrec = recall.openrec;
        Console console = openrec.console;
        Settings settings = common.settings(openrec).withFlag(Setting.REDIS_URL, redis);
        Source source = input.in(settings, console);
        RecallBuild job = new RecallBuild(
                source,
                RecallSettings.buildRules(settings),
                RecallSettings.outlets(settings, source.history(), adopt, console));
        console.note(RecallPlan.places(job));
        Places.noteUnnamedHBase(settings, console);
        console.print(
                dryRun
                        ? new RecallPlan(job, job.plan())
                        : new RecallSummary(job.run(openrec.surroundings.clock(), console)),
                json);
        return Openrec.DONE;
    }
}
