package dev.openrec.cli.output;

import dev.openrec.core.recall.Scorecard;
import dev.openrec.recall.Evaluation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an evaluation found. */
public record EvaluationTable(Evaluation job, Evaluation.Report report) implements Printable {
    @Override
    public List<String> lines() {
        int size = job.variants().get(0).size();
        List<String> lines = new ArrayList<>();
        lines.add("Built from " + Words.count(report.learnt().events(), "action") + " on "
                + Words.count(report.knownItems(), "item") + " before " + job.split() + ", and scored "
                + Words.count(report.actions(), "action") + " of " + Words.count(report.users(), "user") + ".");
        lines.add(Words.columns("", Stream.of("Hit@" + size, "NDCG@" + size, "Coverage", "Diversity")));
        for (int i = 0; i < job.variants().size(); i++) {
            lines.add(row(
                    "model " + Words.span(job.variants().get(i).window()),
                    report.variants().get(i)));
        }
        lines.add(row("popular", report.popular()));
        lines.addAll(RecallSummary.tooLong(report.learnt().tooLong()));
        if (report.itemsWithCategory() < report.knownItems()) {
            lines.add(Words.row(
                    "Note",
                    Words.number(report.knownItems() - report.itemsWithCategory())
                            + " of the items have no category, and add nothing to diversity."));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("split", job.split().getEpochSecond());
        json.put("until", job.until() == null ? null : job.until().getEpochSecond());
        json.put("k", job.variants().get(0).size());
        json.put("learnt", report.learnt());
        json.put("items", report.knownItems());
        json.put("itemsWithCategory", report.itemsWithCategory());
        json.put("actions", report.actions());
        json.put("users", report.users());
        json.put("model", report.variants().get(0));
        json.put("popular", report.popular());
        json.put(
                "windows",
                IntStream.range(0, job.variants().size())
                        .mapToObj(i -> new OfWindow(
                                Words.span(job.variants().get(i).window()),
                                report.variants().get(i)))
                        .toList());
        return json;
    }

    record OfWindow(String window, Scorecard.Metrics model) {}

    private static String row(String label, Scorecard.Metrics metrics) {
        return Words.columns(
                label,
                Stream.of(metrics.hitRate(), metrics.ndcg(), metrics.coverage(), metrics.diversity())
                        .map(figure -> String.format(Locale.ROOT, "%.4f", figure)));
    }
}
