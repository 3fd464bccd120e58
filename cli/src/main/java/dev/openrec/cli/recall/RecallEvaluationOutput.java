package dev.openrec.cli.recall;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.recall.build.RecallEvaluationJob;
import dev.openrec.recall.model.RecommendationScorecard;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an evaluation found. */
public record RecallEvaluationOutput(RecallEvaluationJob job, RecallEvaluationJob.Report report)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        int size = job.variants().get(0).size();
        List<String> lines = new ArrayList<>();
        lines.add("Built from " + TextFormats.count(report.learnt().events(), "action") + " on "
                + TextFormats.count(report.knownItems(), "item") + " before " + job.split() + ", and scored "
                + TextFormats.count(report.actions(), "action") + " of " + TextFormats.count(report.users(), "user")
                + ".");
        lines.add(TextFormats.columns("", Stream.of("Hit@" + size, "NDCG@" + size, "Coverage", "Diversity")));
        for (int i = 0; i < job.variants().size(); i++) {
            lines.add(row(
                    "model " + TextFormats.span(job.variants().get(i).window()),
                    report.variants().get(i)));
        }
        lines.add(row("popular", report.popular()));
        lines.addAll(RecallBuildOutput.tooLong(report.learnt().tooLong()));
        if (report.itemsWithCategory() < report.knownItems()) {
            lines.add(TextFormats.row(
                    "Note",
                    TextFormats.number(report.knownItems() - report.itemsWithCategory())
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
                                TextFormats.span(job.variants().get(i).window()),
                                report.variants().get(i)))
                        .toList());
        return json;
    }

    record OfWindow(String window, RecommendationScorecard.Metrics model) {}

    private static String row(String label, RecommendationScorecard.Metrics metrics) {
        return TextFormats.columns(
                label,
                Stream.of(metrics.hitRate(), metrics.ndcg(), metrics.coverage(), metrics.diversity())
                        .map(figure -> String.format(Locale.ROOT, "%.4f", figure)));
    }
}
