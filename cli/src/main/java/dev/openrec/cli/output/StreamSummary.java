package dev.openrec.cli.output;

import static dev.openrec.cli.output.Words.count;
import static dev.openrec.cli.output.Words.row;

import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.run.Vitals;
import dev.openrec.stream.run.Vitals.Count;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.CaseUtils;

/** What a stream did. {@code published} is whether all that it read has reached Redis. */
public record StreamSummary(StreamRequest request, Vitals vitals, boolean published) implements Printable {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(
                published
                        ? "Stopped at a checkpoint, with everything published."
                        : "Stopped before everything was published. Nothing is lost: the next start does the rest.");
        lines.add(
                row("Kafka", count(vitals.get(Count.RECORDS), "record") + " read; lag " + Words.number(vitals.lag())));
        lines.add(row(
                "History",
                count(vitals.get(Count.HISTORY_LINES_WRITTEN), "line") + " written in "
                        + count(vitals.get(Count.HISTORY_FILES_WRITTEN), "file") + "; "
                        + Words.number(vitals.get(Count.HISTORY_LINES_READ))
                        + " folded in, " + Words.number(vitals.get(Count.HISTORY_JUNK)) + " of them junk"));
        lines.add(row("Redis", count(vitals.get(Count.SNAPSHOTS), "snapshot") + " written"));
        if (request.hbase() != null) {
            lines.add(row(
                    "HBase", RebuildSummary.rows(vitals.get(Count.HBASE_ROWS), vitals.get(Count.HBASE_KEYS_TOO_LONG))));
        }
        if (request.policy().shape().recall() != null) {
            lines.add(row("Recall", "lists written " + count(vitals.get(Count.RECALL_USERS_WRITTEN), "time")));
            lines.addAll(RecallSummary.tooLong(vitals.get(Count.RECALL_NAMES_TOO_LONG)));
        }
        if (!vitals.rejected().isEmpty()) {
            lines.add(row(
                    "Rejected",
                    Words.breakdown(vitals.rejected()) + ", in "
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
        for (Count count : Count.values()) {
            json.put(CaseUtils.toCamelCase(count.name().toLowerCase(Locale.ROOT), false, '_'), vitals.get(count));
        }
        json.put("rejected", vitals.rejected());
        return json;
    }
}
