package dev.openrec.cli.datasets;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.total;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.datasets.training.TrainingSetDestination;
import dev.openrec.datasets.training.TrainingSetJob;
import java.util.Objects;

/** What a training set holds, or would hold. */
record TrainingSetPrinter(
        boolean dryRun,
        String to,
        TrainingSetDestination.Format format,
        @JsonUnwrapped TrainingSetJob.Report report) implements CommandResultPrinter {
    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line((dryRun ? "Would write " : "Wrote ") + count(report.labels(), "label") + " with "
                + count(report.features().size(), "feature") + " to " + to);
        text.row("Times", isoTime(report.firstTime()) + " to " + isoTime(report.lastTime()));
        report.entities().forEach((kind, labels) -> {
            String withEvents = labels.withEvents() == null
                    ? ""
                    : ", and " + number(labels.withEvents()) + " of those have earlier events";
            text.row(kind + "_*", number(labels.named()) + " labels name their " + kind + withEvents);
        });
        if (report.entities().values().stream()
                .anyMatch(kind -> kind.named() > 0 && Objects.equals(kind.withEvents(), 0L))) {
            text.note("If no label of a kind has earlier events, that kind's features are all 0, empty or null."
                    + " Check the ids and times: a label sees a message only from its occurredAt on.");
        }
        if (!report.junk().isEmpty()) {
            text.row("Junk", count(total(report.junk()), "line") + " of history (" + breakdown(report.junk()) + ")");
        }
        if (report.guardedCells() > 0) {
            text.note("A spreadsheet would run " + count(report.guardedCells(), "cell")
                    + " of the labels as a formula, so each got a leading apostrophe. Parquet keeps them as they are.");
        }
    }
}
