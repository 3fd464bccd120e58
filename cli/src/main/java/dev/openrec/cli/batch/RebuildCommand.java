package dev.openrec.cli.batch;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreSettings;
import dev.openrec.cli.settings.TimeArguments;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.rebuild.RebuildJob;
import dev.openrec.rebuild.RebuildReport;
import dev.openrec.rebuild.RebuildRequest;
import dev.openrec.recall.store.RecallBuildRestorer;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "rebuild", description = "Recompute every feature from history, and restore Redis and HBase.")
public final class RebuildCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Option(
            names = "--as-of",
            paramLabel = "TIME|latest",
            order = 1,
            description =
                    "Compute features as they stood at this time (ISO-8601 or epoch seconds), or at the newest event."
                            + " Writes files only.")
    @Nullable
    String asOf;

    @Mixin
    BatchJobOptions batch;

    @Override
    public Integer call() throws IOException {
        Settings settings = batch.settings(openrec);
        RebuildRequest request = new RebuildRequest(
                batch.input.in(settings, openrec.console),
                moment(),
                // A Redis that is only in the settings does not stand in the way of a look at the past.
                asOf != null && batch.redis == null
                        ? null
                        : RedisSettings.address(settings).orElse(null),
                asOf != null ? null : StoreSettings.hbase(settings).orElse(null),
                batch.takeover(),
                new NewItemsRule(settings.integer(Setting.REDIS_NEW_MAX_ITEMS)),
                settings.tiling(),
                settings.integer(Setting.GENERATIONS_KEEP));
        ConsolePrinter console = openrec.console;
        console.note(RebuildDryRunOutput.places(request));
        StoreSettings.noteUnnamedHBase(settings, console);
        RebuildJob job = new RebuildJob(request, openrec.surroundings.clock(), console);
        RebuildReport report = batch.dryRun ? null : job.run();
        CommandOutput summary = report == null
                ? new RebuildDryRunOutput(request, job.plan())
                : new RebuildOutput(
                        request, report, openrec.surroundings.command(), SettingsOptions.dataFlag(settings));
        console.print(summary, batch.json);
        if (asOf == null) {
            restoreRecall(new RecallBuildRestorer(
                    settings.data(),
                    RecallSettings.outlets(settings, request.source().history(), batch.adopt, console)));
        }
        if (report != null && report.wrongType() != null) {
            throw new OpenrecException(report.wrongType() + " Everything else has been written.");
        }
        return OpenrecCommand.DONE;
    }

    private void restoreRecall(RecallBuildRestorer restore) throws IOException {
        (batch.dryRun ? restore.plan() : restore.run(openrec.surroundings.clock(), openrec.console))
                .ifPresent(build -> openrec.console.note((batch.dryRun ? "Would also restore" : "Also restored")
                        + " the similar and hot items of the recall build " + build.id() + "."));
    }

    private RebuildRequest.AsOfChoice moment() {
        if (asOf == null) {
            return new RebuildRequest.AsOfChoice.Present();
        }
        return asOf.equalsIgnoreCase("latest")
                ? new RebuildRequest.AsOfChoice.NewestEvent()
                : new RebuildRequest.AsOfChoice.At(TimeArguments.moment("--as-of", asOf));
    }
}
