package dev.openrec.cli.datasets;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.datasets.training.TrainingSetDestination;
import dev.openrec.datasets.training.TrainingSetReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a training set holds, or would. */
public record TrainingSetOutput(TrainingSetDestination to, TrainingSetReport report, boolean dryRun)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add((dryRun ? "Would write " : "Wrote ") + TextFormats.count(report.labels(), "label") + " with "
                + TextFormats.count(report.features().size(), "feature") + " to " + to);
        lines.add(TextFormats.row(
                "Times", TextFormats.time(report.firstTime()) + " to " + TextFormats.time(report.lastTime())));
        report.kinds()
                .forEach((kind, labels) -> lines.add(TextFormats.row(
                        kind + "_*",
                        TextFormats.number(labels.named()) + " name their " + kind
                                + (dryRun
                                        ? ""
                                        : ", and " + TextFormats.number(labels.withEvents())
                                                + " of those see earlier events of it"))));
        if (!dryRun
                && report.kinds().values().stream()
                        .anyMatch(labels -> labels.named() > 0 && labels.withEvents() == 0)) {
            lines.add(
                    TextFormats.row(
                            "Note",
                            "Where none does, the features are all 0. Check the ids and times: a label sees a message only from its occurredAt on."));
        }
        if (!report.junk().isEmpty()) {
            lines.add(TextFormats.row(
                    "Junk",
                    TextFormats.count(TextFormats.total(report.junk()), "line") + " of history ("
                            + TextFormats.breakdown(report.junk()) + ")"));
        }
        if (report.guardedCells() > 0) {
            lines.add(
                    TextFormats.row(
                            "Note",
                            "A spreadsheet would run " + TextFormats.count(report.guardedCells(), "cell")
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
