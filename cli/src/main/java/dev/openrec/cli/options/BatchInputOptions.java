package dev.openrec.cli.options;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that say which history a Spark job reads, and how. */
public final class BatchInputOptions {
    @Mixin
    HistoryFolderOption history;

    @Option(
            names = "--full",
            order = 703,
            description = "Read all of history, rather than start from the current generation.")
    boolean full;

    @Mixin
    SparkOptions spark;

    @Option(
            names = "--wait",
            order = 705,
            description = "Queue behind another batch job on this data folder, instead of failing.")
    boolean waitForTurn;

    @Option(
            names = "--accept-loss",
            order = 705,
            description = "Go on although history files are gone, shorter or changed.")
    boolean acceptLoss;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    public BatchJobConfig in(Settings settings, ProgressListener progress) {
        boolean dryRun = command.commandLine().getParseResult().matchedOptionValue("--dry-run", false);
        return new BatchJobConfig(
                settings.data(),
                history.in(settings),
                full,
                waitForTurn,
                acceptLoss ? HistoryLossPolicy.ACCEPT : HistoryLossPolicy.FAIL,
                dryRun,
                spark.setup(settings, progress));
    }
}
