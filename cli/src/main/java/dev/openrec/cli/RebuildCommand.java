package dev.openrec.cli;

import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.Printable;
import dev.openrec.cli.output.RebuildPlan;
import dev.openrec.cli.output.RebuildSummary;
import dev.openrec.cli.settings.Places;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.Times;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.serving.NewItems;
import dev.openrec.rebuild.Rebuild;
import dev.openrec.rebuild.RebuildReport;
import dev.openrec.rebuild.RebuildRequest;
import dev.openrec.stores.recall.RecallRestore;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "rebuild", description = "Recompute every feature from history, and restore Redis and HBase.")
final class RebuildCommand implements Callable<Integer> {
    @ParentCommand
    Openrec openrec;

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
    BatchOptions batch;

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
                asOf != null ? null : Places.hbase(settings).orElse(null),
                batch.takeover(),
                new NewItems(settings.integer(Setting.REDIS_NEW_MAX_ITEMS)),
                settings.tiling(),
                settings.integer(Setting.GENERATIONS_KEEP));
        Console console = openrec.console;
        console.note(RebuildPlan.places(request));
        Places.noteUnnamedHBase(settings, console);
        Rebuild job = new Rebuild(request, openrec.surroundings.clock(), console);
        RebuildReport report = batch.dryRun ? null : job.run();
        Printable summary = report == null
                ? new RebuildPlan(request, job.plan())
                : new RebuildSummary(request, report, openrec.surroundings.command(), CommonOptions.dataFlag(settings));
        console.print(summary, batch.json);
        if (asOf == null) {
            restoreRecall(new RecallRestore(
                    settings.data(),
                    RecallSettings.outlets(settings, request.source().history(), batch.adopt, console)));
        }
        if (report != null && report.wrongType() != null) {
            throw new OpenrecException(report.wrongType() + " Everything else has been written.");
        }
        return Openrec.DONE;
    }

    private void restoreRecall(RecallRestore restore) throws IOException {
        (batch.dryRun ? restore.plan() : restore.run(openrec.surroundings.clock(), openrec.console))
                .ifPresent(build -> openrec.console.note((batch.dryRun ? "Would also restore" : "Also restored")
                        + " the similar and hot items of the recall build " + build.id() + "."));
    }

    private RebuildRequest.Moment moment() {
        if (asOf == null) {
            return new RebuildRequest.Moment.Present();
        }
        return asOf.equalsIgnoreCase("latest")
                ? new RebuildRequest.Moment.NewestEvent()
                : new RebuildRequest.Moment.At(Times.moment("--as-of", asOf));
    }
}
