package dev.openrec.cli.output;

import dev.openrec.backfill.audit.Backfill;
import dev.openrec.backfill.audit.Findings;
import dev.openrec.backfill.audit.Staleness;
import dev.openrec.backfill.audit.Verdict;
import dev.openrec.core.serving.KeyKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a backfill wrote, or would write. */
public record BackfillSummary(Backfill job, Backfill.Report report) implements Printable {
    @Override
    public List<String> lines() {
        Findings found = report.findings();
        long snapshots = found.repairable(KeyKind.SNAPSHOTS);
        long sets = found.repairable(KeyKind.EVENT_SETS);
        List<String> lines = new ArrayList<>();
        lines.add(
                snapshots + sets == 0
                        ? "Nothing to write"
                                + (report.streamDied() || found.leftToOtherJob() > 0
                                        ? " for now."
                                        : ": no snapshot or event set needs it.")
                        : (job.request().dryRun() ? "Would write " : "Wrote ") + Words.count(snapshots, "snapshot")
                                + " and " + Words.count(sets, "event set") + ".");
        lines.add(Words.row("Read", AuditWords.reading(report.reading())));
        if (snapshots > 0) {
            lines.add(Words.row(
                    "Reasons",
                    Stream.of(Staleness.values())
                            .filter(reason -> found.stale(reason) > 0)
                            .map(reason -> Words.number(found.stale(reason)) + " " + inWords(reason))
                            .collect(Collectors.joining(", "))));
        }
        lines.add(Words.row("Up to date", both(Verdict.MATCHING)));
        if (found.of(Verdict.NEWER) > 0) {
            lines.add(Words.row("Kept", both(Verdict.NEWER) + ", as newer than history"));
        }
        if (found.wrongType() > 0) {
            lines.add(Words.row(
                    "Note", AuditWords.replaced(found.wrongType(), job.request().dryRun())));
        }
        if (report.streamDied()) {
            lines.add(Words.row("Note", AuditWords.STREAM_DIED));
        }
        if (found.leftToOtherJob() > 0) {
            lines.add(Words.row("Differing", AuditWords.leftToOtherJob(found.leftToOtherJob())));
        }
        if (!report.unknownIds().isEmpty()) {
            lines.add(Words.row("Note", "No event names " + Words.unknownIds(report.unknownIds(), "id")));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Findings found = report.findings();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", job.request().dryRun());
        json.put("redis", job.request().redis().toString());
        json.put("read", AuditWords.json(report.reading()));
        json.put("written", found.repairable(KeyKind.SNAPSHOTS));
        Map<String, Long> reasons = new LinkedHashMap<>();
        Stream.of(Staleness.values()).forEach(reason -> reasons.put(reason.label(), found.stale(reason)));
        json.put("reasons", reasons);
        json.put("upToDate", found.of(KeyKind.SNAPSHOTS, Verdict.MATCHING));
        json.put("newer", found.of(KeyKind.SNAPSHOTS, Verdict.NEWER));
        json.put("streamDied", report.streamDied());
        json.put("eventSetsWritten", found.repairable(KeyKind.EVENT_SETS));
        json.put("eventSetsLeftToOtherJob", found.leftToOtherJob());
        json.put("wrongType", found.wrongType());
        json.put("unknownIds", report.unknownIds().size());
        return json;
    }

    private String both(Verdict verdict) {
        return Words.count(report.findings().of(KeyKind.SNAPSHOTS, verdict), "snapshot") + ", "
                + Words.count(report.findings().of(KeyKind.EVENT_SETS, verdict), "event set");
    }

    private static String inWords(Staleness reason) {
        return switch (reason) {
            case MISSING, DAMAGED, OLD -> reason.label();
            case NO_RECENT_STATS -> "without recentEventStats";
            case OTHER_CATALOG -> "of another catalog";
            case BEHIND_HISTORY -> "behind history";
        };
    }
}
