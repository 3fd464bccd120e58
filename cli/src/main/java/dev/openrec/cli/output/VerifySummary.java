package dev.openrec.cli.output;

import dev.openrec.backfill.audit.Findings;
import dev.openrec.backfill.audit.Verdict;
import dev.openrec.backfill.audit.Verify;
import dev.openrec.core.message.Decimals;
import dev.openrec.core.serving.KeyKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a verification found, and what it did about it. */
public record VerifySummary(Verify job, Verify.Report report) implements Printable {
    private static final int EXAMPLES_OF_EACH = 5;
    private static final int FEATURES = 10;

    @Override
    public List<String> lines() {
        Findings found = report.findings();
        List<String> lines = new ArrayList<>();
        lines.add(headline());
        lines.add(Words.row("Read", AuditWords.reading(report.reading())));
        lines.add("");
        lines.add(Words.columns("", Stream.of(Verdict.values()).map(Verdict::toString)));
        for (KeyKind kind : KeyKind.values()) {
            lines.add(Words.columns(
                    AuditWords.name(kind) + "s",
                    Stream.of(Verdict.values()).map(verdict -> Words.number(found.of(kind, verdict)))));
        }
        if (!found.worstFeatures().isEmpty()) {
            lines.addAll(List.of("", "Worst features:"));
            found.worstFeatures().stream()
                    .limit(FEATURES)
                    .forEach(feature -> lines.add(
                            "  " + feature.name() + ": wrong in " + Words.count(feature.snapshots(), "snapshot") + "; "
                                    + feature.key() + " has " + feature.stored() + ", not " + feature.expected()));
        }
        if (!found.examples().isEmpty()) {
            lines.addAll(List.of("", "Examples:"));
            Map<String, Integer> shown = new HashMap<>();
            found.examples().stream()
                    .filter(example ->
                            shown.merge(example.kind() + " " + example.verdict(), 1, Integer::sum) <= EXAMPLES_OF_EACH)
                    .forEach(example -> lines.add(Words.row(
                            example.verdict().toString(),
                            example.key() + (example.detail().isEmpty() ? "" : ": " + example.detail()))));
        }
        List<String> notes = notes();
        if (!notes.isEmpty()) {
            lines.add("");
            lines.addAll(notes);
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Findings found = report.findings();
        boolean real = !job.request().dryRun();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", !real);
        json.put("ok", !job.leavesFaults(report));
        json.put("redis", job.request().redis().toString());
        json.put("read", AuditWords.json(report.reading()));
        json.put("sample", job.share());
        json.put("seed", report.sample().isAll() ? null : report.sample().seed());
        Stream.of(Verdict.values()).forEach(verdict -> json.put(verdict.toString(), found.of(verdict)));
        Map<String, Map<String, Long>> kinds = new LinkedHashMap<>();
        for (KeyKind kind : KeyKind.values()) {
            Map<String, Long> verdicts = new LinkedHashMap<>();
            Stream.of(Verdict.values()).forEach(verdict -> verdicts.put(verdict.toString(), found.of(kind, verdict)));
            kinds.put(kind.label(), verdicts);
        }
        json.put("byKind", kinds);
        json.put("streamDied", report.streamDied());
        json.put("extraMembers", found.extraMembers());
        json.put("repaired", job.repair() ? found.repairable() : 0);
        json.put("leftToOtherJob", found.leftToOtherJob());
        json.put("leftToStream", found.leftToStream());
        json.put("wrongType", found.wrongType());
        json.put("prunedKeys", job.prune() ? found.prunableKeys() : 0);
        json.put("prunedMembers", job.prune() ? found.prunableMembers() : 0);
        json.put("saved", found.saved());
        json.put("unsaved", found.unsaved());
        json.put("worstFeatures", found.worstFeatures().stream().limit(FEATURES).toList());
        json.put(
                "examples",
                found.examples().stream()
                        .map(example -> new TreeMap<>(Map.of(
                                "verdict",
                                example.verdict().toString(),
                                "key",
                                example.key(),
                                "detail",
                                example.detail())))
                        .toList());
        return json;
    }

    private String headline() {
        Findings found = report.findings();

        String scope = Words.count(found.keys(), "key")
                + (report.sample().isAll()
                        ? ""
                        : ", a sample of "
                                + Decimals.plain(BigDecimal.valueOf(job.share())
                                        .movePointRight(2)
                                        .doubleValue())
                                + "% with the seed " + report.sample().seed());
        if (found.faults() == 0 && found.of(Verdict.NEWER) > 0) {
            return "Redis agrees with history as far as that can be told (" + scope + ").";
        }
        return found.faults() == 0
                ? "Redis agrees with history (" + scope + ")."
                : "Redis differs from history: " + Words.number(found.of(Verdict.DIFFERENT)) + " different and "
                        + Words.number(found.of(Verdict.MISSING)) + " missing (" + scope + ").";
    }

    private List<String> notes() {
        Findings found = report.findings();
        boolean dryRun = job.request().dryRun();
        List<String> notes = new ArrayList<>();
        if (job.repair()) {
            notes.add((dryRun ? "Would repair " : "Repaired ") + Words.count(found.repairable(), "key") + ".");
        } else if (found.repairable() > 0) {
            notes.add("Add --repair"
                    + (report.sample().isAll() || job.seed() != null
                            ? ""
                            : " --seed " + report.sample().seed()) + " to mend "
                    + Words.count(found.repairable(), "key") + ".");
        }
        if (job.repair() && found.wrongType() > 0) {
            notes.add(AuditWords.replaced(found.wrongType(), dryRun));
        }
        if (found.leftToStream() > 0) {
            notes.add("Not to be repaired now: " + Words.count(found.leftToStream(), "key")
                    + " that the stream has written since its last checkpoint. Let it take one, stop it, and run 'openrec verify --repair'."
                    + " If a key is wrong again once the stream runs, its state is wrong: start it without state.");
        }
        if (found.leftToOtherJob() > 0) {
            notes.add("Not to be repaired now: " + AuditWords.leftToOtherJob(found.leftToOtherJob()));
        }
        if (job.prune()) {
            notes.add((dryRun ? "Would prune " : "Pruned ") + Words.count(found.prunableKeys(), "key") + " and "
                    + Words.count(found.prunableMembers(), "set member") + ".");
        } else if (found.of(Verdict.EXTRA) + found.extraMembers() > 0) {
            notes.add("History does not name " + Words.count(found.of(Verdict.EXTRA), "key") + " and "
                    + Words.count(found.extraMembers(), "member")
                    + " of other sets. That is no fault; --prune deletes them.");
        }
        if (job.saveExtra() != null) {
            notes.add("Saved " + Words.count(found.saved(), "message") + " in " + job.saveExtra()
                    + (found.unsaved() == 0
                            ? "."
                            : "; " + Words.number(found.unsaved()) + " more are dislikes, or not valid."));
        }
        if (found.of(Verdict.NEWER) > 0) {
            notes.add(
                    report.streamDied()
                            ? AuditWords.STREAM_DIED
                            : "Newer keys hold input that was not in history yet, so they were not checked.");
            if (job.saveExtra() != null) {
                notes.add(
                        "Nothing was saved from those. For everything, stop the job that writes them, wait 10 minutes, and save again.");
            }
        }
        return notes;
    }
}
