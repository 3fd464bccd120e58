package dev.openrec.cli.batch;

import static dev.openrec.cli.output.HumanReadableFormats.commaList;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.unknownIds;

import dev.openrec.backfill.audit.AuditFindings;
import dev.openrec.backfill.audit.AuditFindings.Counter;
import dev.openrec.backfill.audit.KeyVerdict;
import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.backfill.audit.SnapshotRefreshJob;
import dev.openrec.backfill.audit.SnapshotStaleReason;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.core.serving.RedisKeyKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code backfill} has written to Redis, or would write. */
record RedisBackfillSummaryPrinter(RedisAuditRequest request, SnapshotRefreshJob.Report report)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            String redis,
            HistoryReadSummary read,
            long written,
            Map<String, Long> reasons,
            long expired,
            long upToDate,
            long newer,
            boolean streamDied,
            long eventSetsWritten,
            long eventSetsLeftToOtherJob,
            long wrongType,
            int unknownIds) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        AuditFindings found = report.findings();
        long snapshots = found.repairable(RedisKeyKind.SNAPSHOTS);
        long sets = found.repairable(RedisKeyKind.EVENT_SETS);
        if (snapshots + sets > 0) {
            text.line((request.dryRun() ? "Would write " : "Wrote ") + count(snapshots, "snapshot") + " and "
                    + count(sets, "event set") + ".");
        } else if (report.streamDied() || found.leftToDataProcessor() > 0) {
            text.line("Nothing to write for now.");
        } else {
            text.line("Nothing to write: no snapshot or event set needs it.");
        }
        text.row("Read", HistoryReadSummary.of(report.reading()).describe());
        if (snapshots > 0) {
            List<SnapshotStaleReason> reasons = Stream.of(SnapshotStaleReason.values())
                    .filter(reason -> found.stale(reason) > 0)
                    .toList();
            text.row("Reasons", commaList(reasons, reason -> number(found.stale(reason)) + " " + inWords(reason)));
        }
        if (found.of(Counter.EXPIRED_SNAPSHOTS) > 0) {
            text.row(
                    request.dryRun() ? "To delete" : "Deleted",
                    count(found.of(Counter.EXPIRED_SNAPSHOTS), "snapshot") + " of idle entities");
        }
        text.row("Up to date", snapshotsAndSets(KeyVerdict.MATCHING));
        if (found.of(KeyVerdict.NEWER) > 0) {
            text.row("Kept", snapshotsAndSets(KeyVerdict.NEWER) + ", as newer than history");
        }
        if (found.of(Counter.WRONG_TYPE) > 0) {
            text.note(BatchSummaryPhrases.replacedWrongType(found, request));
        }
        if (report.streamDied()) {
            text.note(BatchSummaryPhrases.STREAM_DIED);
        }
        if (found.leftToDataProcessor() > 0) {
            text.row("Differing", BatchSummaryPhrases.leftToOtherJob(found.leftToDataProcessor()));
        }
        if (!report.unknownIds().isEmpty()) {
            text.note("No event names " + unknownIds(report.unknownIds(), "id"));
        }
    }

    @Override
    public Json json() {
        AuditFindings found = report.findings();
        Map<String, Long> reasons = new LinkedHashMap<>();
        Stream.of(SnapshotStaleReason.values()).forEach(reason -> reasons.put(reason.label(), found.stale(reason)));
        return new Json(
                request.dryRun(),
                request.redis().toString(),
                HistoryReadSummary.of(report.reading()),
                found.repairable(RedisKeyKind.SNAPSHOTS),
                reasons,
                found.of(Counter.EXPIRED_SNAPSHOTS),
                found.of(RedisKeyKind.SNAPSHOTS, KeyVerdict.MATCHING),
                found.of(RedisKeyKind.SNAPSHOTS, KeyVerdict.NEWER),
                report.streamDied(),
                found.repairable(RedisKeyKind.EVENT_SETS),
                found.leftToDataProcessor(),
                found.of(Counter.WRONG_TYPE),
                report.unknownIds().size());
    }

    private String snapshotsAndSets(KeyVerdict verdict) {
        return count(report.findings().of(RedisKeyKind.SNAPSHOTS, verdict), "snapshot") + ", "
                + count(report.findings().of(RedisKeyKind.EVENT_SETS, verdict), "event set");
    }

    private static String inWords(SnapshotStaleReason reason) {
        return switch (reason) {
            case MISSING, DAMAGED, OLD -> reason.label();
            case NO_RECENT_STATS -> "without recentEventStats";
            case OTHER_CATALOG -> "of another catalog";
            case BEHIND_HISTORY -> "behind history";
            case NO_COMPACT_SNAPSHOT -> "without a compact snapshot";
            case DUE_TO_CHANGE -> "due to change";
        };
    }
}
