package dev.openrec.cli.batch;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.RebuildJob;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a rebuild would read and write. {@code master} is used only if {@code spark} is true. */
record RebuildDryRunPrinter(
        boolean dryRun,
        FileLocation history,
        int files,
        long bytes,
        HistoryReadSummary read,
        String asOf,
        FileLocation generations,
        int keepGenerations,
        @Nullable String redis,
        @Nullable String hbase,
        boolean spark,
        String master)
        implements CommandResultPrinter {
    static RebuildDryRunPrinter of(RebuildJob job, HistoryScanPlan scan) {
        String relativeTime = job.asOf().isChosen() ? "the newest event" : "now";
        return new RebuildDryRunPrinter(
                /* dryRun= */ true,
                scan.history().folder(),
                scan.history().files().size(),
                scan.history().bytes(),
                HistoryReadSummary.of(scan),
                job.asOf() instanceof RebuildJob.AsOfChoice.At at ? at.time().toString() : relativeTime,
                job.config().data().generations(),
                job.keepGenerations(),
                Objects.toString(job.redis(), null),
                Objects.toString(job.hbase(), null),
                BatchJobContext.needsSpark(job.config(), scan),
                job.config().spark().master());
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line("Dry run: nothing was changed. A rebuild would:");
        text.row("Read", read.describe());
        text.row(
                "Compute",
                (read.generation() == null
                                ? "the state of every entity"
                                : "the state of the entities that have changed")
                        + ", as of " + asOf);
        text.row("Run", spark ? "on Spark, with the master " + master : "on this machine's cores, without Spark");
        text.row("Write", "a generation in " + generations + ", keeping " + keepGenerations);
        String inRedis = redis == null ? "no Redis" : "items, new: sets, users, event sets and snapshots in " + redis;
        text.row("Restore", inRedis + (hbase == null ? "" : "; users, items and events in " + hbase));
    }
}
