package dev.openrec.cli.recall;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.duration;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.overlongEvents;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.recall.build.RecallEvaluationJob;
import dev.openrec.recall.model.RecommendationScorecard;
import dev.openrec.recall.store.RecallBuildManifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scores that {@code recall evaluate} has measured, for each window and for a list of popular items. */
record RecallEvaluationPrinter(
        long split,
        @Nullable Long until,
        int k,
        RecallBuildManifest.Counts learnt,
        long items,
        long itemsWithCategory,
        long actions,
        long users,
        RecommendationScorecard.Metrics model,
        RecommendationScorecard.Metrics popular,
        List<WindowScores> windows)
        implements CommandResultPrinter {
    record WindowScores(String window, RecommendationScorecard.Metrics model) {}

    static RecallEvaluationPrinter of(RecallEvaluationJob job, RecallEvaluationJob.Report report) {
        List<WindowScores> windows = new ArrayList<>();
        for (int i = 0; i < job.variants().size(); i++) {
            String window = duration(job.variants().get(i).window());
            windows.add(new WindowScores(window, report.variants().get(i)));
        }
        return new RecallEvaluationPrinter(
                job.split().getEpochSecond(),
                job.until() == null ? null : job.until().getEpochSecond(),
                job.variants().get(0).size(),
                report.learnt(),
                report.knownItems(),
                report.itemsWithCategory(),
                report.actions(),
                report.users(),
                report.variants().get(0),
                report.popular(),
                windows);
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line("Built from " + count(learnt.events(), "action") + " on " + count(items, "item") + " before "
                + isoTime(split) + ", and scored " + count(actions, "action") + " of " + count(users, "user") + ".");
        text.figures("", Stream.of("Hit@" + k, "NDCG@" + k, "Coverage", "Diversity"));
        windows.forEach(scores -> text.figures("model " + scores.window, cells(scores.model)));
        text.figures("popular", cells(popular));
        if (learnt.tooLong() > 0) {
            text.row("Left out", overlongEvents(learnt.tooLong()));
        }
        if (itemsWithCategory < items) {
            text.note(number(items - itemsWithCategory)
                    + " of the items have no category, and add nothing to diversity.");
        }
    }

    private static Stream<String> cells(RecommendationScorecard.Metrics scores) {
        return Stream.of(scores.hitRate(), scores.ndcg(), scores.coverage(), scores.diversity())
                .map(score -> String.format(Locale.ROOT, "%.4f", score));
    }
}
