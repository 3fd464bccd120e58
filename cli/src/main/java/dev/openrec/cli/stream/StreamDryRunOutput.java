package dev.openrec.cli.stream;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.row;

import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.recall.live.LiveRecall;
import dev.openrec.stream.StreamJob;
import dev.openrec.stream.StreamRequest;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a stream would do. */
public record StreamDryRunOutput(StreamRequest request, String state, StreamJob.DryRunResult plan)
        implements CommandOutput {
    /** The line that every stream starts with. */
    public static String places(
            StreamRequest request,
            String state,
            @Nullable InetSocketAddress metrics,
            Optional<HiveHistoryTables> tables,
            @Nullable LiveRecall recall) {
        return "Reading " + String.join(", ", request.kafka().topics().values()) + " from " + request.kafka()
                + "; writing "
                + request.redis() + (request.hbase() == null ? " (no HBase)" : ", " + request.hbase()) + " and "
                + request.data().root() + "; state in " + state
                + (recall == null ? "" : "; recommending from " + request.data().recall())
                + (metrics == null ? "" : "; metrics on " + metrics.getHostString() + ":" + metrics.getPort())
                + tables.map(named -> "; new days in Hive: " + named).orElse("");
    }

    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>(List.of(
                "Dry run: nothing was changed. A stream would:",
                row(
                        "Read",
                        count(plan.partitions(), "partition") + ", with " + count(plan.lag(), "record")
                                + " beyond the last checkpoint"),
                row("Fold in", "whichever of " + count(plan.historyFiles(), "history file") + " its state lacks"),
                row("Write", request.redis() + " and " + request.data().history()),
                row("Commit", "offsets to the group " + request.kafka().groupId())));
        if (request.hbase() != null) {
            lines.add(row(
                    "HBase",
                    plan.tablesToCreate().isEmpty()
                            ? "has its tables"
                            : "create " + String.join(", ", plan.tablesToCreate())));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", true);
        json.put("kafka", request.kafka().servers());
        json.put("group", request.kafka().groupId());
        json.put("redis", request.redis().toString());
        json.put("hbase", Objects.toString(request.hbase(), null));
        json.put("data", request.data().root().toString());
        json.put("state", state);
        json.put("partitions", plan.partitions());
        json.put("lag", plan.lag());
        json.put("historyFiles", plan.historyFiles());
        json.put("tablesToCreate", plan.tablesToCreate());
        return json;
    }
}
