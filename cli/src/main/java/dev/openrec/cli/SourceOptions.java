package dev.openrec.cli;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.Progress;
import dev.openrec.rebuild.Source;
import dev.openrec.stores.history.LossPolicy;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that say which history a Spark job reads, and how. */
final class SourceOptions {
    @Mixin
    HistoryOption history;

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

    Source in(Settings settings, Progress progress) {
        boolean dryRun = command.commandLine().getParseResult().matchedOptionValue("--dry-run", false);
        return new Source(
                settings.data(),
                history.in(settings),
                full,
                waitForTurn,
                new LossPolicy(acceptLoss, dryRun),
                spark.setup(settings, progress));
    }
}
