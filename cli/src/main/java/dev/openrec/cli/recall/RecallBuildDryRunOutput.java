package dev.openrec.cli.recall;

import dev.openrec.cli.batch.BatchPhrases;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.recall.build.RecallBuildJob;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a recall build would do. */
public record RecallBuildDryRunOutput(RecallBuildJob job, HistoryScanPlan reading) implements CommandOutput {
    /** The line that every build starts with. */
    public static String places(RecallBuildJob job) {
        return "Reading " + job.source().history() + "; writing "
                + job.source().data().recall()
                + redis(job).map(server -> " and " + server).orElse(" (no Redis)")
                + hbase(job).map(tables -> " and " + tables).orElse("") + "; Spark on "
                + job.source().spark();
    }

    @Override
    public List<String> lines() {
        return List.of(
                "Dry run: nothing was changed. A recall build would:",
                TextFormats.row("Read", BatchPhrases.reading(reading)),
                TextFormats.row(
                        "Compute",
                        "up to " + TextFormats.count(job.rules().neighbours(), "neighbour") + " for each item, and "
                                + TextFormats.count(job.rules().hotItems(), "hot item") + " for each scene"),
                TextFormats.row("Write", "a build in " + job.source().data().recall()),
                TextFormats.row(
                        "Publish",
                        redis(job)
                                        .map(server -> job.outlets().i2iTable() + ": and hot: sets in " + server)
                                        .orElse("to no Redis")
                                + hbase(job)
                                        .map(tables -> "; similarities in " + tables)
                                        .orElse("")));
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", true);
        json.put("history", job.source().history().toString());
        json.put("read", BatchPhrases.json(reading));
        json.put("rules", job.rules());
        json.put("builds", job.source().data().recall().toString());
        json.put("redis", redis(job).orElse(null));
        json.put("hbase", hbase(job).orElse(null));
        return json;
    }

    private static Optional<String> redis(RecallBuildJob job) {
        return Optional.ofNullable(job.outlets().redis())
                .map(pass -> pass.redis().toString());
    }

    private static Optional<String> hbase(RecallBuildJob job) {
        return Optional.ofNullable(job.outlets().hbase()).map(Object::toString);
    }
}
