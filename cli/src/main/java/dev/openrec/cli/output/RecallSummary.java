package dev.openrec.cli.output;

import dev.openrec.core.recall.UserAction;
import dev.openrec.recall.RecallBuild;
import dev.openrec.stores.recall.BuildManifest;
import dev.openrec.stores.recall.Outlets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a recall build did. */
public record RecallSummary(RecallBuild.Report report) implements Printable {
    static List<String> tooLong(long events) {
        return events == 0
                ? List.of()
                : List.of(Words.row(
                        "Left out",
                        Words.count(events, "event") + " with an id, scene or type of over " + UserAction.LONGEST_NAME
                                + " characters"));
    }

    @Override
    public List<String> lines() {
        BuildManifest manifest = report.build().manifest();
        BuildManifest.Counts counts = manifest.counts();
        List<String> lines = new ArrayList<>();
        lines.add("Built " + report.build().folder());
        lines.add(Words.row("Read", AuditWords.reading(report.reading())));
        lines.add(Words.row(
                "Learnt",
                "from " + Words.count(counts.events(), "action") + " of " + Words.count(counts.users(), "user")
                        + " in " + Words.count(counts.scenes(), "scene")
                        + (counts.cappedUsers() == 0
                                ? ""
                                : "; " + Words.number(counts.cappedUsers()) + " cut to their newest "
                                        + Words.count(manifest.rules().maxItemsPerUser(), "item"))));
        lines.addAll(tooLong(counts.tooLong()));
        lines.add(Words.row(
                "Found",
                Words.count(manifest.similarities(), "neighbour") + " for " + Words.count(counts.items(), "item")));
        Outlets.Written sets = report.published().redisSets();
        Outlets.Written rows = report.published().hbaseRows();
        lines.add(Words.row(
                "Redis",
                sets == null
                        ? "none was named; add --redis to publish the sets of similar and hot items"
                        : written(sets, "sorted set")));
        if (rows != null) {
            lines.add(Words.row("HBase", written(rows, "row")));
        }
        if (manifest.similarities() == 0) {
            lines.add(
                    Words.row(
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
        json.put("read", AuditWords.json(report.reading()));
        json.put("rules", report.build().manifest().rules());
        json.put("counts", report.build().manifest().counts());
        json.put("similarities", report.build().manifest().similarities());
        json.put("redis", report.published().redisSets());
        json.put("hbase", report.published().hbaseRows());
        return json;
    }

    private static String written(Outlets.Written written, String thing) {
        return Words.count(written.written(), thing) + " written, " + Words.number(written.removed())
                + " of earlier builds removed";
    }
}
