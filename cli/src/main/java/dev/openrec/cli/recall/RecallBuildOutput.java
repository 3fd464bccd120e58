package dev.openrec.cli.recall;

import dev.openrec.cli.batch.BatchPhrases;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.recall.build.RecallBuildJob;
import dev.openrec.recall.model.UserAction;
import dev.openrec.recall.store.RecallBuildManifest;
import dev.openrec.recall.store.RecallBuildPublisher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a recall build did. */
public record RecallBuildOutput(RecallBuildJob.Report report) implements CommandOutput {
    public static List<String> tooLong(long events) {
        return events == 0
                ? List.of()
                : List.of(TextFormats.row(
                        "Left out",
                        TextFormats.count(events, "event") + " with an id, scene or type of over "
                                + UserAction.MAX_NAME_LENGTH + " characters"));
    }

    @Override
    public List<String> lines() {
        RecallBuildManifest manifest = report.build().manifest();
        RecallBuildManifest.Counts counts = manifest.counts();
        List<String> lines = new ArrayList<>();
        lines.add("Built " + report.build().folder());
        lines.add(TextFormats.row("Read", BatchPhrases.reading(report.reading())));
        lines.add(TextFormats.row(
                "Learnt",
                "from " + TextFormats.count(counts.events(), "action") + " of "
                        + TextFormats.count(counts.users(), "user")
                        + " in " + TextFormats.count(counts.scenes(), "scene")
                        + (counts.cappedUsers() == 0
                                ? ""
                                : "; " + TextFormats.number(counts.cappedUsers()) + " cut to their newest "
                                        + TextFormats.count(manifest.rules().maxItemsPerUser(), "item"))));
        lines.addAll(tooLong(counts.tooLong()));
        lines.add(TextFormats.row(
                "Found",
                TextFormats.count(manifest.similarities(), "neighbour") + " for "
                        + TextFormats.count(counts.items(), "item")));
        RecallBuildPublisher.Written sets = report.published().redisSets();
        RecallBuildPublisher.Written rows = report.published().hbaseRows();
        lines.add(TextFormats.row(
                "Redis",
                sets == null
                        ? "none was named; add --redis to publish the sets of similar and hot items"
                        : written(sets, "sorted set")));
        if (rows != null) {
            lines.add(TextFormats.row("HBase", written(rows, "row")));
        }
        if (manifest.similarities() == 0) {
            lines.add(
                    TextFormats.row(
                            "Note",
                            "No user has shown interest in two items of one scene. Check the ids, and the actions against recall.weights."));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", false);
        json.put("build", report.build().id());
        json.put("folder", report.build().folder().toString());
        json.put("read", BatchPhrases.json(report.reading()));
        json.put("rules", report.build().manifest().rules());
        json.put("counts", report.build().manifest().counts());
        json.put("similarities", report.build().manifest().similarities());
        json.put("redis", report.published().redisSets());
        json.put("hbase", report.published().hbaseRows());
        return json;
    }

    private static String written(RecallBuildPublisher.Written written, String thing) {
        return TextFormats.count(written.written(), thing) + " written, " + TextFormats.number(written.removed())
                + " of earlier builds removed";
    }
}
