package dev.openrec.cli.recall;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.BatchInputOptions;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreSettings;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.recall.build.RecallBuildJob;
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
    BatchInputOptions input;

    @Option(names = "--dry-run", order = 706, description = "Print what would be written, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 707, description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        OpenrecCommand openrec = recall.openrec;
        ConsolePrinter console = openrec.console;
        Settings settings = common.settings(openrec).withFlag(Setting.REDIS_URL, redis);
        BatchJobConfig config = input.in(settings, console);
        RecallBuildJob job = new RecallBuildJob(
                config,
                RecallSettings.buildRules(settings),
                RecallSettings.outlets(settings, config.history(), adopt, console));
        console.note(RecallBuildDryRunOutput.places(job));
        StoreSettings.noteUnnamedHBase(settings, console);
        console.print(
                dryRun
                        ? new RecallBuildDryRunOutput(job, job.plan())
                        : new RecallBuildOutput(job.run(openrec.surroundings.clock(), console)),
                json);
        return OpenrecCommand.DONE;
    }
}
