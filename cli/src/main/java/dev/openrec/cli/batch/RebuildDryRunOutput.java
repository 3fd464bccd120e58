package dev.openrec.cli.batch;

import static dev.openrec.cli.output.TextFormats.row;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.RebuildRequest;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a rebuild would do. */
public record RebuildDryRunOutput(RebuildRequest request, HistoryScanPlan reading) implements CommandOutput {
    /** The line that every rebuild starts with. */
    public static String places(RebuildRequest request) {
        return "Reading " + request.source().history() + "; writing "
                + request.source().data().generations()
                + (request.redis() == null ? " (no Redis)" : " and " + request.redis())
                + (request.hbase() == null ? "" : " and " + request.hbase()) + "; Spark on "
                + request.source().spark().master();
    }

    @Override
    public List<String> lines() {
        return List.of(
                "Dry run: nothing was changed. A rebuild would:",
                row("Read", BatchPhrases.reading(reading)),
                row("Compute", "every snapshot as of " + asOf()),
                row(
                        "Write",
                        "a generation in " + request.source().data().generations() + ", keeping "
                                + request.keepGenerations()),
                row(
                        "Restore",
                        (request.redis() == null
                                        ? "no Redis"
                                        : "items, new: sets, users, event sets and snapshots in " + request.redis())
                                + (request.hbase() == null ? "" : "; users, items and events in " + request.hbase())));
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", true);
        HistoryListing history = reading.history();
        json.put("history", history.folder().toString());
        json.put("files", history.files().size());
        json.put("bytes", history.bytes());
        json.put("read", BatchPhrases.json(reading));
        json.put("asOf", asOf());
        json.put("generations", request.source().data().generations().toString());
        json.put("keepGenerations", request.keepGenerations());
        json.put("redis", Objects.toString(request.redis(), null));
        json.put("hbase", Objects.toString(request.hbase(), null));
        json.put("master", request.source().spark().master());
        return json;
    }

    private String asOf() {
        if (request.moment() instanceof RebuildRequest.AsOfChoice.At at) {
            return at.time().toString();
        }
        return request.moment().isChosen() ? "the newest event" : "now";
    }
}
