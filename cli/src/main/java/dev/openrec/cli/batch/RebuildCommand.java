package dev.openrec.cli.batch;

import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.RetentionSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.core.OpenrecException;
import dev.openrec.rebuild.RebuildJob;
import dev.openrec.rebuild.RebuildReport;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.recall.store.RecallBuildReader;
import dev.openrec.recall.store.RecallBuildRestorer;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "rebuild", description = "Recompute every feature from history, and restore Redis and HBase.")
public final class RebuildCommand extends RedisBatchCommand {
    @Option(
            names = "--as-of",
            paramLabel = "TIME|latest",
            completionCandidates = SharedOptionMixins.LatestCandidate.class,
            description =
                    "Compute features as they stood at this time (ISO-8601 or epoch seconds), or at the newest event."
                            + " Writes files only.")
    @Nullable
    String asOf;

    @Override
    protected void run() throws IOException {
        Settings settings = settings();
        BatchJobConfig source = input.resolve(settings, console());
        // With --as-of, stores that only the settings name are ignored. The job refuses an explicit --redis.
        RebuildJob job = new RebuildJob(
                source,
                asOfChoice(),
                asOf != null && redis.url == null
                        ? null
                        : redis.resolve(settings).orElse(null),
                asOf != null ? null : StoreAddressFactory.hbase(settings).orElse(null),
                takeover(),
                settings.newItems(),
                settings.tiling(),
                RetentionSettings.of(settings, console()),
                settings.get(Setting.GENERATIONS_KEEP));
        note("Reading " + source.history() + "; writing " + data().generations()
                + (job.redis() == null ? " (no Redis)" : " and " + job.redis())
                + (job.hbase() == null ? "" : " and " + job.hbase())
                + BatchSummaryPhrases.chosenSpark(source));
        StoreAddressFactory.noteIfHBaseLacksQuorum(settings, console());

        RebuildReport report = dryRun.enabled ? null : job.run(clock(), console());
        print(
                report == null
                        ? RebuildDryRunPrinter.of(job, job.plan(console()))
                        : new RebuildSummaryPrinter(job, report, suggester()));
        if (asOf == null) {
            restoreRecall(source);
        }
        if (report != null && report.redis() != null && report.redis().wrongType() != null) {
            throw new OpenrecException(report.redis().wrongType() + " Everything else has been written.");
        }
    }

    private void restoreRecall(BatchJobConfig source) throws IOException {
        RecallBuildRestorer restorer = new RecallBuildRestorer(
                data(), RecallSettings.publisher(settings(), source.history(), adopt.takeover(), console()));
        Optional<RecallBuildReader> lost = dryRun.enabled ? restorer.plan() : restorer.run(clock(), console());
        String verb = dryRun.enabled ? "Would also restore" : "Also restored";
        lost.ifPresent(build -> note(verb + " the similar and hot items of the recall build " + build.id() + "."));
    }

    private RebuildJob.AsOfChoice asOfChoice() {
        if (asOf == null) {
            return new RebuildJob.AsOfChoice.Present();
        }
        return asOf.equalsIgnoreCase("latest")
                ? new RebuildJob.AsOfChoice.NewestEvent()
                : new RebuildJob.AsOfChoice.At(ArgumentParsers.instant("--as-of", asOf));
    }
}
