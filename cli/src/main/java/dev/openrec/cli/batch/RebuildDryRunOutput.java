package dev.openrec.cli.batch;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.cli.output.TextOutput;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.RebuildRequest;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a rebuild would read and write. */
record RebuildDryRunOutput(RebuildRequest request, HistoryScanPlan scan) implements CommandOutput {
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
                "Write",
                "a generation in " + request.config().data().generations() + ", keeping " + request.keepGenerations());
        String redis = request.redis() == null
                ? "no Redis"
                : "items, new: sets, users, event sets and snapshots in " + request.redis();
        text.row("Restore", redis + (request.hbase() == null ? "" : "; users, items and events in " + request.hbase()));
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
                request.config().data().generations(),
                request.keepGenerations(),
                Objects.toString(request.redis(), null),
                Objects.toString(request.hbase(), null),
                request.config().spark().master());
    }

    private String asOf() {
        if (request.asOf() instanceof RebuildRequest.AsOfChoice.At at) {
            return at.time().toString();
        }
        return request.asOf().isChosen() ? "the newest event" : "now";
    }
}
