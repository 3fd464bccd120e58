package dev.openrec.cli.stream;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.camelCase;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.hbaseRows;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.overlongEvents;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a stream has done. {@code published} says whether everything that it read has reached Redis. */
record StreamSummaryPrinter(StreamJobConfig request, StreamMetrics metrics, boolean recallEnabled, boolean published)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            boolean published,
            long lag,
            @JsonUnwrapped Counters counters,
            Map<String, Long> rejected) {}

    /** Each entry becomes a field of the enclosing JSON object. */
    record Counters(@JsonAnyGetter Map<String, Long> byName) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line(
                published
                        ? "Stopped at a checkpoint, with everything published."
                        : "Stopped before everything was published. Nothing is lost: the next start does the rest.");
        text.row("Kafka", count(metrics.get(Counter.RECORDS), "record") + " read; lag " + number(metrics.lag()));
        text.row(
                "History",
                count(metrics.get(Counter.HISTORY_LINES_WRITTEN), "line") + " written in "
                        + count(metrics.get(Counter.HISTORY_FILES_WRITTEN), "file") + "; "
                        + number(metrics.get(Counter.HISTORY_LINES_READ)) + " loaded into the state, "
                        + number(metrics.get(Counter.HISTORY_JUNK)) + " of them junk");
        text.row("Redis", count(metrics.get(Counter.SNAPSHOTS), "snapshot") + " written");
        if (request.hbase() != null) {
            text.row("HBase", hbaseRows(metrics.get(Counter.HBASE_ROWS), metrics.get(Counter.HBASE_KEYS_TOO_LONG)));
        }
        if (recallEnabled) {
            text.row("Recall", "lists written " + count(metrics.get(Counter.RECALL_USERS_WRITTEN), "time"));
        }
        if (metrics.get(Counter.RECALL_NAMES_TOO_LONG) > 0) {
            text.row("Left out", overlongEvents(metrics.get(Counter.RECALL_NAMES_TOO_LONG)));
        }
        if (metrics.get(Counter.FILTERED) > 0) {
            text.row("Filtered", count(metrics.get(Counter.FILTERED), "record") + ", by a mapping");
        }
        if (metrics.get(Counter.ERASED) > 0) {
            text.row("Erased", count(metrics.get(Counter.ERASED), "record") + " of erased users, left out");
        }
        if (metrics.get(Counter.EXPIRED) > 0) {
            text.row("Expired", count(metrics.get(Counter.EXPIRED), "event") + " from before the cut-off, left out");
        }
        if (!metrics.rejected().isEmpty()) {
            text.row(
                    "Rejected",
                    breakdown(metrics.rejected()) + ", in " + request.data().rejected());
        }
    }

    @Override
    public Json json() {
        Map<String, Long> counters = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            counters.put(camelCase(counter), metrics.get(counter));
        }
        return new Json(/* dryRun= */ false, published, metrics.lag(), new Counters(counters), metrics.rejected());
    }
}
