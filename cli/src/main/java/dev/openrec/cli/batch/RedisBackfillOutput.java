package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.AuditFindings;
import dev.openrec.backfill.audit.KeyVerdict;
import dev.openrec.backfill.audit.SnapshotRefreshJob;
import dev.openrec.backfill.audit.SnapshotStaleReason;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.serving.RedisKeyKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a backfill wrote, or would write. */
public record RedisBackfillOutput(SnapshotRefreshJob job, SnapshotRefreshJob.Report report) implements CommandOutput {
    @Override
    public List<String> lines() {
        AuditFindings found = report.findings();
        long snapshots = found.repairable(RedisKeyKind.SNAPSHOTS);
        long sets = found.repairable(RedisKeyKind.EVENT_SETS);
        List<String> lines = new ArrayList<>();
        lines.add(
                snapshots + sets == 0
                        ? "Nothing to write"
                                + (report.streamDied() || found.leftToDataProcessor() > 0
                                        ? " for now."
                                        : ": no snapshot or event set needs it.")
                        : (job.request().dryRun() ? "Would write " : "Wrote ")
                                + TextFormats.count(snapshots, "snapshot") + " and "
                                + TextFormats.count(sets, "event set") + ".");
        lines.add(TextFormats.row("Read", BatchPhrases.reading(report.reading())));
        if (snapshots > 0) {
            lines.add(TextFormats.row(
                    "Reasons",
                    Stream.of(SnapshotStaleReason.values())
                            .filter(reason -> found.stale(reason) > 0)
                            .map(reason -> TextFormats.number(found.stale(reason)) + " " + inWords(reason))
                            .collect(Collectors.joining(", "))));
        }
        lines.add(TextFormats.row("Up to date", both(KeyVerdict.MATCHING)));
        if (found.of(KeyVerdict.NEWER) > 0) {
            lines.add(TextFormats.row("Kept", both(KeyVerdict.NEWER) + ", as newer than history"));
        }
        if (found.wrongType() > 0) {
            lines.add(TextFormats.row(
                    "Note",
                    BatchPhrases.replaced(found.wrongType(), job.request().dryRun())));
        }
        if (report.streamDied()) {
            lines.add(TextFormats.row("Note", BatchPhrases.STREAM_DIED));
        }
        if (found.leftToDataProcessor() > 0) {
            lines.add(TextFormats.row("Differing", BatchPhrases.leftToOtherJob(found.leftToDataProcessor())));
        }
        if (!report.unknownIds().isEmpty()) {
            lines.add(TextFormats.row("Note", "No event names " + TextFormats.unknownIds(report.unknownIds(), "id")));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        AuditFindings found = report.findings();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", job.request().dryRun());
        json.put("redis", job.request().redis().toString());
        json.put("read", BatchPhrases.json(report.reading()));
        json.put("written", found.repairable(RedisKeyKind.SNAPSHOTS));
        Map<String, Long> reasons = new LinkedHashMap<>();
        Stream.of(SnapshotStaleReason.values()).forEach(reason -> reasons.put(reason.label(), found.stale(reason)));
        json.put("reasons", reasons);
        json.put("upToDate", found.of(RedisKeyKind.SNAPSHOTS, KeyVerdict.MATCHING));
        json.put("newer", found.of(RedisKeyKind.SNAPSHOTS, KeyVerdict.NEWER));
        json.put("streamDied", report.streamDied());
        json.put("eventSetsWritten", found.repairable(RedisKeyKind.EVENT_SETS));
        json.put("eventSetsLeftToOtherJob", found.leftToDataProcessor());
        json.put("wrongType", found.wrongType());
        json.put("unknownIds", report.unknownIds().size());
        return json;
    }

    private String both(KeyVerdict verdict) {
        return TextFormats.count(report.findings().of(RedisKeyKind.SNAPSHOTS, verdict), "snapshot") + ", "
                + TextFormats.count(report.findings().of(RedisKeyKind.EVENT_SETS, verdict), "event set");
    }

    private static String inWords(SnapshotStaleReason reason) {
        return switch (reason) {
            case MISSING, DAMAGED, OLD -> reason.label();
            case NO_RECENT_STATS -> "without recentEventStats";
            case OTHER_CATALOG -> "of another catalog";
            case BEHIND_HISTORY -> "behind history";
        };
    }
}
