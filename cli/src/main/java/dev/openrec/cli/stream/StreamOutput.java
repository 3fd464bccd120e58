package dev.openrec.cli.stream;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.row;

import dev.openrec.cli.batch.RebuildOutput;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.cli.recall.RecallBuildOutput;
import dev.openrec.recall.live.LiveRecall;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.CaseUtils;
import org.jspecify.annotations.Nullable;

/** What a stream did. {@code published} is whether all that it read has reached Redis. */
public record StreamOutput(
        StreamRequest request,
        StreamMetrics vitals,
        boolean published,
        @Nullable LiveRecall recall) implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(
                published
                        ? "Stopped at a checkpoint, with everything published."
                        : "Stopped before everything was published. Nothing is lost: the next start does the rest.");
        lines.add(row(
                "Kafka",
                count(vitals.get(Counter.RECORDS), "record") + " read; lag " + TextFormats.number(vitals.lag())));
        lines.add(row(
                "History",
                count(vitals.get(Counter.HISTORY_LINES_WRITTEN), "line") + " written in "
                        + count(vitals.get(Counter.HISTORY_FILES_WRITTEN), "file") + "; "
                        + TextFormats.number(vitals.get(Counter.HISTORY_LINES_READ))
                        + " folded in, " + TextFormats.number(vitals.get(Counter.HISTORY_JUNK)) + " of them junk"));
        lines.add(row("Redis", count(vitals.get(Counter.SNAPSHOTS), "snapshot") + " written"));
        if (request.hbase() != null) {
            lines.add(row(
                    "HBase",
                    RebuildOutput.rows(vitals.get(Counter.HBASE_ROWS), vitals.get(Counter.HBASE_KEYS_TOO_LONG))));
        }
        if (recall != null) {
            lines.add(row("Recall", "lists written " + count(vitals.get(Counter.RECALL_USERS_WRITTEN), "time")));
            lines.addAll(RecallBuildOutput.tooLong(vitals.get(Counter.RECALL_NAMES_TOO_LONG)));
        }
        if (!vitals.rejected().isEmpty()) {
            lines.add(row(
                    "Rejected",
                    TextFormats.breakdown(vitals.rejected()) + ", in "
                            + request.data().rejected()));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", false);
        json.put("published", published);
        json.put("lag", vitals.lag());
        for (Counter count : Counter.values()) {
            json.put(CaseUtils.toCamelCase(count.name().toLowerCase(Locale.ROOT), false, '_'), vitals.get(count));
        }
        json.put("rejected", vitals.rejected());
        return json;
    }
}
