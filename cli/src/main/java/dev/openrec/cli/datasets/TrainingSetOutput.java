package dev.openrec.cli.datasets;

import static dev.openrec.cli.output.TextFormats.breakdown;
import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.isoTime;
import static dev.openrec.cli.output.TextFormats.number;
import static dev.openrec.cli.output.TextFormats.total;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextOutput;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.training.TrainingSetDestination;
import dev.openrec.datasets.training.TrainingSetReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a training set holds, or would hold. */
record TrainingSetOutput(TrainingSetDestination to, TrainingSetReport report, boolean dryRun) implements CommandOutput {
    record Json(
            boolean dryRun,
            String to,
            TrainingSetDestination.Format format,
            long labels,
            long firstTime,
            long lastTime,
            List<String> features,
            Map<EntityKind, Object> entities,
            Map<String, Long> junk,
            long guardedCells) {}

    @Override
    public void describe(TextOutput text) {
        text.line((dryRun ? "Would write " : "Wrote ") + count(report.labels(), "label") + " with "
                + count(report.features().size(), "feature") + " to " + to);
        text.row("Times", isoTime(report.firstTime()) + " to " + isoTime(report.lastTime()));
        report.kinds().forEach((kind, labels) -> {
            String withEvents = ", and " + number(labels.withEvents()) + " of those have earlier events";
            text.row(kind + "_*", number(labels.named()) + " labels name their " + kind + (dryRun ? "" : withEvents));
        });
        if (!dryRun && report.kinds().values().stream().anyMatch(kind -> kind.named() > 0 && kind.withEvents() == 0)) {
            text.note("If no label of a kind has earlier events, that kind's features are all 0."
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

    @Override
    public Json json() {
        Map<EntityKind, Object> entities = new LinkedHashMap<>();
        // A dry run reads no events, so it leaves out how many labels have any.
        report.kinds().forEach((kind, labels) -> entities.put(kind, dryRun ? Map.of("named", labels.named()) : labels));
        return new Json(
                dryRun,
                to.toString(),
                to.format(),
                report.labels(),
                report.firstTime(),
                report.lastTime(),
                report.features(),
                entities,
                report.junk(),
                report.guardedCells());
    }
}
