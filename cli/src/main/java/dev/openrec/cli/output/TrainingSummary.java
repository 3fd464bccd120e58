package dev.openrec.cli.output;

import dev.openrec.datasets.training.Destination;
import dev.openrec.datasets.training.TrainingReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a training set holds, or would. */
public record TrainingSummary(Destination to, TrainingReport report, boolean dryRun) implements Printable {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add((dryRun ? "Would write " : "Wrote ") + Words.count(report.labels(), "label") + " with "
                + Words.count(report.features().size(), "feature") + " to " + to);
        lines.add(Words.row("Times", Words.time(report.firstTime()) + " to " + Words.time(report.lastTime())));
        report.kinds()
                .forEach((kind, labels) -> lines.add(Words.row(
                        kind + "_*",
                        Words.number(labels.named()) + " name their " + kind
                                + (dryRun
                                        ? ""
                                        : ", and " + Words.number(labels.withEvents())
                                                + " of those see earlier events of it"))));
        if (!dryRun
                && report.kinds().values().stream()
                        .anyMatch(labels -> labels.named() > 0 && labels.withEvents() == 0)) {
            lines.add(
                    Words.row(
                            "Note",
                            "Where none does, the features are all 0. Check the ids and times: a label sees a message only from its occurredAt on."));
        }
        if (!report.junk().isEmpty()) {
            lines.add(Words.row(
                    "Junk",
                    Words.count(Words.total(report.junk()), "line") + " of history (" + Words.breakdown(report.junk())
                            + ")"));
        }
        if (report.guardedCells() > 0) {
            lines.add(
                    Words.row(
                            "Note",
                            "A spreadsheet would run " + Words.count(report.guardedCells(), "cell")
                                    + " of the labels as a formula, so each got a leading apostrophe. Parquet keeps them as they are."));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("to", to.toString());
        json.put("format", to.format().toString());
        json.put("labels", report.labels());
        json.put("firstTime", report.firstTime());
        json.put("lastTime", report.lastTime());
        json.put("features", report.features());
        Map<String, Object> kinds = new LinkedHashMap<>();
        report.kinds()
                .forEach((kind, labels) ->
                        kinds.put(kind.toString(), dryRun ? Map.of("named", labels.named()) : labels));
        json.put("entities", kinds);
        json.put("junk", report.junk());
        json.put("guardedCells", report.guardedCells());
        return json;
    }
}
