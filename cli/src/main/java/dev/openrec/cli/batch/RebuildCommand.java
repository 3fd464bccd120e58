package dev.openrec.cli.batch;

import dev.openrec.cli.options.SharedOptions;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreSettings;
import dev.openrec.core.OpenrecException;
import dev.openrec.rebuild.RebuildJob;
import dev.openrec.rebuild.RebuildReport;
import dev.openrec.rebuild.RebuildRequest;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.recall.store.RecallBuildRestorer;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "rebuild", description = "Recompute every feature from history, and restore Redis and HBase.")
public final class RebuildCommand extends RedisBatchCommand {
    @Option(
            names = "--as-of",
            paramLabel = "TIME|latest",
            completionCandidates = SharedOptions.LatestCandidate.class,
            description =
                    "Compute features as they stood at this time (ISO-8601 or epoch seconds), or at the newest event."
                            + " Writes files only.")
    @Nullable
    String asOf;

    @Override
    protected void run() throws IOException {
        Settings settings = settings();
        BatchJobConfig source = input.resolve(settings, console());
        // With --as-of, stores that only the settings name are ignored. The request refuses an explicit --redis.
        RebuildRequest request = new RebuildRequest(
                source,
                asOfChoice(),
                asOf != null && redis.url == null
                        ? null
                        : redis.resolve(settings).orElse(null),
                asOf != null ? null : StoreSettings.hbase(settings).orElse(null),
                takeover(),
                settings.newItems(),
                settings.tiling(),
                settings.get(Setting.GENERATIONS_KEEP));
        note("Reading " + source.history() + "; writing " + data().generations()
                + (request.redis() == null ? " (no Redis)" : " and " + request.redis())
                + (request.hbase() == null ? "" : " and " + request.hbase())
                + "; Spark on " + source.spark().master());
        StoreSettings.noteIfHBaseLacksQuorum(settings, console());
        RebuildJob job = new RebuildJob(request, clock(), console());
        RebuildReport report = dryRun.enabled ? null : job.run();
        print(
                report == null
                        ? new RebuildDryRunOutput(request, job.plan())
                        : new RebuildOutput(request, report, suggester()));
        if (asOf == null) {
            restoreRecall(source);
        }
        if (report != null && report.wrongType() != null) {
            throw new OpenrecException(report.wrongType() + " Everything else has been written.");
        }
    }

    private void restoreRecall(BatchJobConfig source) throws IOException {
        RedisTakeoverOptions takeover = new RedisTakeoverOptions(adopt.enabled, false);
        RecallBuildRestorer restorer = new RecallBuildRestorer(
                data(), RecallSettings.publisher(settings(), source.history(), takeover, console()));
        if (dryRun.enabled) {
            restorer.describe(console());
        } else {
            restorer.restore(clock(), console());
        }
    }

    private RebuildRequest.AsOfChoice asOfChoice() {
        if (asOf == null) {
            return new RebuildRequest.AsOfChoice.Present();
        }
        return asOf.equalsIgnoreCase("latest")
                ? new RebuildRequest.AsOfChoice.NewestEvent()
                : new RebuildRequest.AsOfChoice.At(ArgumentParsers.instant("--as-of", asOf));
    }
}
