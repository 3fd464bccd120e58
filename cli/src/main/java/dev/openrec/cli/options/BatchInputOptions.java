package dev.openrec.cli.options;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that say which history a batch job reads, and how the job runs. */
public final class BatchInputOptions {
    @Mixin
    HistoryFolderOption history;

    @Option(names = "--full", description = "Read all of history, rather than start from the current generation.")
    boolean full;

    @Mixin
    SparkOptions spark;

    @Mixin
    SharedOptionMixins.Wait waitForLock;

    @Mixin
    SharedOptionMixins.AcceptLoss acceptLoss;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    public HistoryFolderOption history() {
        return history;
    }

    public JobWorkspace.WhenBusy whenBusy() {
        return waitForLock.whenBusy();
    }

    public BatchJobConfig resolve(Settings settings, ProgressListener progress) {
        return resolve(
                settings, command.commandLine().getParseResult().matchedOptionValue("--dry-run", false), progress);
    }

    BatchJobConfig resolve(Settings settings, boolean dryRun, ProgressListener progress) {
        HistoryLossPolicy onLoss = acceptLoss.enabled ? HistoryLossPolicy.ACCEPT : HistoryLossPolicy.FAIL;
        return new BatchJobConfig(
                settings.data(),
                history.resolve(settings),
                full,
                waitForLock.whenBusy(),
                onLoss,
                dryRun,
                spark.resolve(settings, progress));
    }
}
