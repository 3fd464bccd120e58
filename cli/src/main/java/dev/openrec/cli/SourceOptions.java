package dev.openrec.cli;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.Progress;
import dev.openrec.rebuild.Source;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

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

    Source in(Settings settings, Progress progress) {
        return new Source(settings.data(), history.in(settings), full, waitForTurn, spark.setup(settings, progress));
    }
}
