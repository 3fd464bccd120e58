package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.AuditFindings;
import dev.openrec.backfill.audit.KeyVerdict;
import dev.openrec.backfill.audit.VerifyJob;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.serving.RedisKeyKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a verification found, and what it did about it. */
public record VerifyOutput(VerifyJob job, VerifyJob.Report report) implements CommandOutput {
    private static final int EXAMPLES_OF_EACH = 5;
    private static final int FEATURES = 10;

    @Override
    public List<String> lines() {
        AuditFindings found = report.findings();
        List<String> lines = new ArrayList<>();
        lines.add(headline());
        lines.add(TextFormats.row("Read", BatchPhrases.reading(report.reading())));
        lines.add("");
        lines.add(TextFormats.columns("", Stream.of(KeyVerdict.values()).map(KeyVerdict::toString)));
        for (RedisKeyKind kind : RedisKeyKind.values()) {
            lines.add(TextFormats.columns(
                    BatchPhrases.name(kind) + "s",
                    Stream.of(KeyVerdict.values()).map(verdict -> TextFormats.number(found.of(kind, verdict)))));
        }
        if (!found.worstFeatures().isEmpty()) {
            lines.addAll(List.of("", "Worst features:"));
            found.worstFeatures().stream()
                    .limit(FEATURES)
                    .forEach(feature -> lines.add("  " + feature.name() + ": wrong in "
                            + TextFormats.count(feature.snapshots(), "snapshot") + "; " + feature.key() + " has "
                            + feature.stored() + ", not " + feature.expected()));
        }
        if (!found.examples().isEmpty()) {
            lines.addAll(List.of("", "Examples:"));
            Map<String, Integer> shown = new HashMap<>();
            found.examples().stream()
                    .filter(example ->
                            shown.merge(example.kind() + " " + example.verdict(), 1, Integer::sum) <= EXAMPLES_OF_EACH)
                    .forEach(example -> lines.add(TextFormats.row(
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
        AuditFindings found = report.findings();
        boolean real = !job.request().dryRun();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", !real);
        json.put("ok", !job.leavesFaults(report));
        json.put("redis", job.request().redis().toString());
        json.put("read", BatchPhrases.json(report.reading()));
        json.put("sample", job.sampleFraction());
        json.put("seed", report.sample().isAll() ? null : report.sample().seed());
        Stream.of(KeyVerdict.values()).forEach(verdict -> json.put(verdict.toString(), found.of(verdict)));
        Map<String, Map<String, Long>> kinds = new LinkedHashMap<>();
        for (RedisKeyKind kind : RedisKeyKind.values()) {
            Map<String, Long> verdicts = new LinkedHashMap<>();
            Stream.of(KeyVerdict.values())
                    .forEach(verdict -> verdicts.put(verdict.toString(), found.of(kind, verdict)));
            kinds.put(kind.label(), verdicts);
        }
        json.put("byKind", kinds);
        json.put("streamDied", report.streamDied());
        json.put("extraMembers", found.extraMembers());
        json.put("repaired", job.repair() ? found.repairable() : 0);
        json.put("leftToOtherJob", found.leftToDataProcessor());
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
        AuditFindings found = report.findings();

        String scope = TextFormats.count(found.keys(), "key")
                + (report.sample().isAll()
                        ? ""
                        : ", a sample of "
                                + DecimalText.plain(BigDecimal.valueOf(job.sampleFraction())
                                        .movePointRight(2)
                                        .doubleValue())
                                + "% with the seed " + report.sample().seed());
        if (found.faults() == 0 && found.of(KeyVerdict.NEWER) > 0) {
            return "Redis agrees with history as far as that can be told (" + scope + ").";
        }
        return found.faults() == 0
                ? "Redis agrees with history (" + scope + ")."
                : "Redis differs from history: " + TextFormats.number(found.of(KeyVerdict.DIFFERENT))
                        + " different and " + TextFormats.number(found.of(KeyVerdict.MISSING)) + " missing (" + scope
                        + ").";
    }

    private List<String> notes() {
        AuditFindings found = report.findings();
        boolean dryRun = job.request().dryRun();
        List<String> notes = new ArrayList<>();
        if (job.repair()) {
            notes.add((dryRun ? "Would repair " : "Repaired ") + TextFormats.count(found.repairable(), "key") + ".");
        } else if (found.repairable() > 0) {
            notes.add("Add --repair"
                    + (report.sample().isAll() || job.seed() != null
                            ? ""
                            : " --seed " + report.sample().seed()) + " to mend "
                    + TextFormats.count(found.repairable(), "key") + ".");
        }
        if (job.repair() && found.wrongType() > 0) {
            notes.add(BatchPhrases.replaced(found.wrongType(), dryRun));
        }
        if (found.leftToStream() > 0) {
            notes.add("Not to be repaired now: " + TextFormats.count(found.leftToStream(), "key")
                    + " that the stream has written since its last checkpoint. Let it take one, stop it, and run 'openrec verify --repair'."
                    + " If a key is wrong again once the stream runs, its state is wrong: start it without state.");
        }
        if (found.leftToDataProcessor() > 0) {
            notes.add("Not to be repaired now: " + BatchPhrases.leftToOtherJob(found.leftToDataProcessor()));
        }
        if (job.prune()) {
            notes.add((dryRun ? "Would prune " : "Pruned ") + TextFormats.count(found.prunableKeys(), "key") + " and "
                    + TextFormats.count(found.prunableMembers(), "set member") + ".");
        } else if (found.of(KeyVerdict.EXTRA) + found.extraMembers() > 0) {
            notes.add("History does not name " + TextFormats.count(found.of(KeyVerdict.EXTRA), "key") + " and "
                    + TextFormats.count(found.extraMembers(), "member")
                    + " of other sets. That is no fault; --prune deletes them.");
        }
        if (job.saveExtra() != null) {
            notes.add("Saved " + TextFormats.count(found.saved(), "message") + " in " + job.saveExtra()
                    + (found.unsaved() == 0
                            ? "."
                            : "; " + TextFormats.number(found.unsaved()) + " more are dislikes, or not valid."));
        }
        if (found.of(KeyVerdict.NEWER) > 0) {
            notes.add(
                    report.streamDied()
                            ? BatchPhrases.STREAM_DIED
                            : "Newer keys hold input that was not in history yet, so they were not checked.");
            if (job.saveExtra() != null) {
                notes.add(
                        "Nothing was saved from those. For everything, stop the job that writes them, wait 10 minutes, and save again.");
            }
        }
        return notes;
    }
}
