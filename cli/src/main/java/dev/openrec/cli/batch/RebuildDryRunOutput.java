package dev.openrec.cli.batch;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.cli.output.TextOutput;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.RebuildJob;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a rebuild would read and write. */
record RebuildDryRunOutput(RebuildJob job, HistoryScanPlan scan) implements CommandOutput {
    record Json(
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
            String master) {}

    @Override
    public void describe(TextOutput text) {
        text.line("Dry run: nothing was changed. A rebuild would:");
        text.row("Read", HistoryReadSummary.describe(scan));
        text.row("Compute", "every snapshot as of " + asOf());
        text.row(
                "Write", "a generation in " + job.config().data().generations() + ", keeping " + job.keepGenerations());
        String redis = job.redis() == null
                ? "no Redis"
                : "items, new: sets, users, event sets and snapshots in " + job.redis();
        text.row("Restore", redis + (job.hbase() == null ? "" : "; users, items and events in " + job.hbase()));
    }

    @Override
    public Json json() {
        return new Json(
                true,
                scan.history().folder(),
                scan.history().files().size(),
                scan.history().bytes(),
                HistoryReadSummary.of(scan),
                asOf(),
                job.config().data().generations(),
                job.keepGenerations(),
                Objects.toString(job.redis(), null),
                Objects.toString(job.hbase(), null),
                job.config().spark().master());
    }

    private String asOf() {
        if (job.asOf() instanceof RebuildJob.AsOfChoice.At at) {
            return at.time().toString();
        }
        return job.asOf().isChosen() ? "the newest event" : "now";
    }
}
