package dev.openrec.cli.batch;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.openrec.backfill.audit.AuditFindings;
import dev.openrec.backfill.audit.AuditFindings.Counter;
import dev.openrec.backfill.audit.GenerationFindings;
import dev.openrec.backfill.audit.KeyVerdict;
import dev.openrec.backfill.audit.VerifyJob;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.serving.RedisKeyKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code verify} has found, and what it has repaired or pruned. */
record VerifyPrinter(VerifyJob job, VerifyJob.Report report) implements CommandResultPrinter {
    private static final int EXAMPLES_OF_EACH_KIND_AND_VERDICT = 5;
    private static final int FEATURES_SHOWN = 10;

    record Json(
            boolean dryRun,
            boolean ok,
            String redis,
            HistoryReadSummary read,
            double sample,
            @Nullable Long seed,
            @JsonUnwrapped VerdictCounts keys,
            Map<String, VerdictCounts> byKind,
            boolean streamDied,
            long extraMembers,
            long repaired,
            long leftToOtherJob,
            long leftToStream,
            long wrongType,
            long prunedKeys,
            long prunedMembers,
            long saved,
            long unsaved,
            List<AuditFindings.WrongFeature> worstFeatures,
            List<ExampleJson> examples,
            GenerationFindings generation) {}

    /** Each entry becomes a field of a JSON object. */
    record VerdictCounts(@JsonAnyGetter Map<String, Long> byVerdict) {
        static VerdictCounts of(ToLongFunction<KeyVerdict> keys) {
            Map<String, Long> counts = new LinkedHashMap<>();
            Stream.of(KeyVerdict.values())
                    .forEach(verdict -> counts.put(verdict.toString(), keys.applyAsLong(verdict)));
            return new VerdictCounts(counts);
        }
    }

    record ExampleJson(String detail, String key, KeyVerdict verdict) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        AuditFindings found = report.findings();
        GenerationFindings generation = report.generation();
        text.line(headline(found)
                + (generation.faults() == 0
                        ? ""
                        : " The current generation has " + count(generation.faults(), "fault") + "."));
        text.row("Read", HistoryReadSummary.of(report.reading()).describe());
        text.line("");
        text.figures("", Stream.of(KeyVerdict.values()).map(KeyVerdict::toString));
        for (RedisKeyKind kind : RedisKeyKind.values()) {
            Stream<String> keys = Stream.of(KeyVerdict.values()).map(verdict -> number(found.of(kind, verdict)));
            text.figures(BatchSummaryPhrases.singularName(kind) + "s", keys);
        }
        if (!found.worstFeatures().isEmpty()) {
            text.paragraph("Worst features:");
            for (AuditFindings.WrongFeature feature : worstFeatures()) {
                text.line("  " + feature.name() + ": wrong in " + count(feature.snapshots(), "snapshot") + "; "
                        + feature.key() + " has " + feature.stored() + ", not " + feature.expected());
            }
        }
        if (!found.examples().isEmpty()) {
            describeExamples(text, found.examples());
        }
        if (generation.faults() > 0) {
            text.paragraph("Faults in the generation:");
            generation.examples().forEach(example -> text.line("  " + example));
        }
        List<String> advice = advice(found);
        if (!advice.isEmpty()) {
            text.line("");
            advice.forEach(text::line);
        }
    }

    @Override
    public Json json() {
        AuditFindings found = report.findings();
        Map<String, VerdictCounts> byKind = new LinkedHashMap<>();
        for (RedisKeyKind kind : RedisKeyKind.values()) {
            byKind.put(kind.label(), VerdictCounts.of(verdict -> found.of(kind, verdict)));
        }
        return new Json(
                job.request().dryRun(),
                !job.leavesFaults(report),
                job.request().redis().toString(),
                HistoryReadSummary.of(report.reading()),
                job.sampleFraction(),
                report.sample().isAll() ? null : report.sample().seed(),
                VerdictCounts.of(verdict -> found.of(verdict)),
                byKind,
                report.streamDied(),
                found.of(Counter.EXTRA_MEMBERS),
                job.repair() ? found.repairable() : 0,
                found.leftToDataProcessor(),
                found.of(Counter.LEFT_TO_STREAM),
                found.of(Counter.WRONG_TYPE),
                job.prune() ? found.of(Counter.PRUNABLE_KEYS) : 0,
                job.prune() ? found.of(Counter.PRUNABLE_MEMBERS) : 0,
                found.of(Counter.SAVED),
                found.of(Counter.UNSAVED),
                worstFeatures(),
                found.examples().stream()
                        .map(example -> new ExampleJson(example.detail(), example.key(), example.verdict()))
                        .toList(),
                report.generation());
    }

    private List<AuditFindings.WrongFeature> worstFeatures() {
        return report.findings().worstFeatures().stream().limit(FEATURES_SHOWN).toList();
    }

    private static void describeExamples(ConsoleTextBuilder text, List<AuditFindings.Example> examples) {
        text.paragraph("Examples:");
        Map<String, Integer> shown = new HashMap<>();
        for (AuditFindings.Example example : examples) {
            String verdict = example.verdict().toString();
            if (shown.merge(example.kind() + " " + verdict, 1, Integer::sum) <= EXAMPLES_OF_EACH_KIND_AND_VERDICT) {
                text.row(verdict, example.key() + (example.detail().isEmpty() ? "" : ": " + example.detail()));
            }
        }
    }

    private String headline(AuditFindings found) {
        String scope = count(found.keys(), "key");
        if (!report.sample().isAll()) {
            double percent =
                    BigDecimal.valueOf(job.sampleFraction()).movePointRight(2).doubleValue();
            scope += ", a sample of " + DecimalText.plain(percent) + "% with the seed "
                    + report.sample().seed();
        }
        if (found.faults() > 0) {
            return "Redis differs from history: " + number(found.of(KeyVerdict.DIFFERENT)) + " different and "
                    + number(found.of(KeyVerdict.MISSING)) + " missing (" + scope + ").";
        }
        String caveat = found.of(KeyVerdict.NEWER) > 0 ? " as far as that can be told" : "";
        return "Redis agrees with history" + caveat + " (" + scope + ").";
    }

    /** Returns the closing sentences: what was done about the findings, and what the user can do next. */
    private List<String> advice(AuditFindings found) {
        boolean dryRun = job.request().dryRun();
        List<String> advice = new ArrayList<>();
        if (report.generation().faults() > 0) {
            advice.add(
                    "Run 'openrec rebuild --full' to replace the generation. Until then, other jobs may serve wrong values from it.");
        }
        if (job.repair()) {
            advice.add((dryRun ? "Would repair " : "Repaired ") + count(found.repairable(), "key") + ".");
        } else if (found.repairable() > 0) {
            String seed = report.sample().isAll() || job.seed() != null
                    ? ""
                    : " --seed " + report.sample().seed();
            advice.add("Add --repair" + seed + " to fix " + count(found.repairable(), "key") + ".");
        }
        if (job.repair() && found.of(Counter.WRONG_TYPE) > 0) {
            advice.add(BatchSummaryPhrases.replacedWrongType(found, job.request()));
        }
        if (found.of(Counter.LEFT_TO_STREAM) > 0) {
            advice.add("Not to be repaired now: " + count(found.of(Counter.LEFT_TO_STREAM), "key")
                    + " that the stream has written since its last checkpoint. Let it take a checkpoint, stop it, and run 'openrec verify --repair'."
                    + " If a key is wrong again once the stream runs, its state is wrong: start it without state.");
        }
        if (found.leftToDataProcessor() > 0) {
            advice.add("Not to be repaired now: " + BatchSummaryPhrases.leftToOtherJob(found.leftToDataProcessor()));
        }
        if (job.prune()) {
            advice.add((dryRun ? "Would prune " : "Pruned ") + count(found.of(Counter.PRUNABLE_KEYS), "key") + " and "
                    + count(found.of(Counter.PRUNABLE_MEMBERS), "set member") + ".");
        } else if (found.of(KeyVerdict.EXTRA) + found.of(Counter.EXTRA_MEMBERS) > 0) {
            advice.add("History does not name " + count(found.of(KeyVerdict.EXTRA), "key") + " and "
                    + count(found.of(Counter.EXTRA_MEMBERS), "member")
                    + " of other sets. This is not an error; --prune deletes them.");
        }
        if (job.saveExtra() != null) {
            advice.add("Saved " + count(found.of(Counter.SAVED), "message") + " in " + job.saveExtra()
                    + (found.of(Counter.UNSAVED) == 0
                            ? "."
                            : "; " + number(found.of(Counter.UNSAVED)) + " more are dislikes, or not valid."));
        }
        if (found.of(KeyVerdict.NEWER) > 0) {
            advice.add(
                    report.streamDied()
                            ? BatchSummaryPhrases.STREAM_DIED
                            : "Newer keys hold input that was not in history yet, so they were not checked.");
            if (job.saveExtra() != null) {
                advice.add(
                        "Nothing was saved from the newer keys. To save them too, stop the job that writes them, wait 10 minutes, and save again.");
            }
        }
        return advice;
    }
}
