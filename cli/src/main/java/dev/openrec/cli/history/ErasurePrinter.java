package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.unknownIds;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.backfill.audit.RefreshAfterRemoval;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.retention.removal.ErasureReport;
import dev.openrec.retention.removal.RemovalRequest;
import java.util.ArrayList;
import java.util.List;

/** What {@code erase} has removed, or would remove. */
record ErasurePrinter(RemovalRequest request, ErasureReport report, String checkCommand)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            long users,
            int usersUnmatched,
            long events,
            long profiles,
            long historyLines,
            long historyFiles,
            long rejectedRecords,
            long redisKeys,
            long snapshotsWritten,
            long snapshotsDeleted,
            long hbaseRows,
            long dailyPartitions,
            boolean recallBuild,
            List<String> pending,
            List<String> outOfReach) {}

    static List<String> outOfReach(RemovalRequest request) {
        List<String> places = new ArrayList<>(List.of(
                "Kafka's topics, and the files that were imported",
                "exports, Iceberg tables and training sets",
                "Flink's savepoints, and retained checkpoints of earlier jobs",
                "backups, logs, Redis's dumps and append-only files, and HBase's write-ahead logs"));
        if (request.redis() == null) {
            places.add("any Redis, since none is named");
        }
        if (request.hbase() == null) {
            places.add("any HBase, since hbase.enabled is off");
        }
        return places;
    }

    static void describeWhatIsLeft(RemovalRequest request, List<String> pending, ConsoleTextBuilder text) {
        pending.forEach(what -> text.row("Pending", what));
        text.line("Out of openrec's reach:");
        outOfReach(request).forEach(place -> text.line("  " + place));
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        boolean dryRun = request.source().dryRun();
        text.line((dryRun ? "Would erase " : "Erased ")
                + (report.users() == 0
                        ? "what is left of the users who were erased before."
                        : count(report.users(), "user") + ": " + count(report.events(), "event") + " and "
                                + count(report.profiles(), "profile") + "."));
        text.row("History", count(report.lines(), "line") + " in " + count(report.files(), "file"));
        text.row("Rejected", count(report.rejectedRecords(), "record"));
        RefreshAfterRemoval.Result redis = report.redis();
        if (request.redis() != null) {
            text.row(
                    "Redis",
                    count(report.redisKeys(), "key") + " of the users"
                            + (redis == null
                                    ? ", and the snapshots that count their events"
                                    : "; " + count(redis.snapshotsDeleted(), "other snapshot") + " deleted, "
                                            + number(redis.snapshotsWritten()) + " written again"));
        }
        if (request.hbase() != null) {
            text.row("HBase", count(report.hbaseRows(), "row"));
        }
        text.row("Generations", "one new one in place of all others");
        if (report.dailyPartitions() > 0) {
            text.row(
                    "Daily",
                    (dryRun ? "up to " : "") + count(report.dailyPartitions(), "partition") + " computed again");
        }
        if (report.recall()) {
            text.row("Recall", "a new build in place of all others");
        }
        if (!report.unknownUsers().isEmpty()) {
            // The ids of erased users must not end up in a log.
            text.note("History has nothing of "
                    + (dryRun
                            ? unknownIds(report.unknownUsers(), "user")
                            : count(report.unknownUsers().size(), "user") + "."));
            text.note("What such a user has sent to Kafka so far is erased all the same.");
        }
        describeWhatIsLeft(request, report.pending(), text);
        text.line(
                dryRun
                        ? "Nothing was changed. Add --yes to erase them, which cannot be undone."
                        : "Next: " + checkCommand);
    }

    @Override
    public Json json() {
        RefreshAfterRemoval.Result redis = requireNonNullElse(report.redis(), new RefreshAfterRemoval.Result(0, 0, 0));
        return new Json(
                request.source().dryRun(),
                report.users(),
                report.unknownUsers().size(),
                report.events(),
                report.profiles(),
                report.lines(),
                report.files(),
                report.rejectedRecords(),
                report.redisKeys(),
                redis.snapshotsWritten(),
                redis.snapshotsDeleted(),
                report.hbaseRows(),
                report.dailyPartitions(),
                report.recall(),
                report.pending(),
                outOfReach(request));
    }
}
