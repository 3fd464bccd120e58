package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.size;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.openrec.backfill.audit.RefreshAfterRemoval;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.retention.removal.ExpiryJob;
import dev.openrec.retention.removal.RemovalRequest;

/** What {@code history expire} has removed, or would remove. */
record ExpiryPrinter(RemovalRequest request, ExpiryJob.Report report, int hivePartitions)
        implements CommandResultPrinter {
    record Json(boolean dryRun, @JsonUnwrapped ExpiryJob.Report report, int hivePartitions) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        boolean dryRun = request.source().dryRun();
        text.line((dryRun ? "Would expire " : "Expired ") + number(report.events()) + " of "
                + count(report.eventsBefore(), "event") + ": those before " + report.firstDay() + " (UTC).");
        text.row(
                "History",
                size(report.bytes()) + "; " + count(report.filesDeleted(), "file") + " deleted, "
                        + number(report.filesRewritten()) + " rewritten");
        if (report.replacedProfiles() > 0) {
            text.row("Profiles", count(report.replacedProfiles(), "old version") + " of users and items");
        }
        RefreshAfterRemoval.Result redis = report.redis();
        if (redis != null) {
            text.row(
                    "Redis",
                    count(redis.snapshotsWritten(), "snapshot") + " written, " + number(redis.snapshotsDeleted())
                            + " deleted; " + count(redis.membersRemoved(), "set member") + " removed");
        }
        if (!dryRun && request.hbase() != null) {
            text.row("HBase", count(report.hbaseRows(), "row") + " deleted");
        }
        if (report.dailyPartitions() > 0) {
            text.row("Daily", count(report.dailyPartitions(), "partition") + " deleted");
        }
        if (report.rejectedFiles() > 0) {
            text.row("Rejected", count(report.rejectedFiles(), "file") + " deleted");
        }
        if (hivePartitions > 0) {
            text.row("Hive", count(hivePartitions, "partition") + " dropped");
        }
        if (report.streamIsPending()) {
            text.note("The stream makes its state again at its next start.");
        }
        if (dryRun) {
            text.note(
                    "Features would stop counting these events, and a running stream would pause to load its state again.");
            text.line("Nothing was changed. Add "
                    + (report.removesMost()
                            ? "--yes and, since this is over half of all events, --allow-most"
                            : "--yes")
                    + " to remove them, which cannot be undone.");
        }
    }

    @Override
    public Json json() {
        return new Json(request.source().dryRun(), report, hivePartitions);
    }
}
