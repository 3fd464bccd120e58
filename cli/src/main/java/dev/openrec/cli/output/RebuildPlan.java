package dev.openrec.cli.output;

import static dev.openrec.cli.output.Words.count;
import static dev.openrec.cli.output.Words.row;

import dev.openrec.rebuild.RebuildRequest;
import dev.openrec.stores.history.History;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a rebuild would do. */
public record RebuildPlan(RebuildRequest request, History history) implements Printable {
    /** The line that every rebuild starts with. */
    public static String places(RebuildRequest request) {
        return "Reading " + request.history() + "; writing " + request.data().generations()
                + (request.redis() == null ? " (no Redis)" : " and " + request.redis())
                + (request.hbase() == null ? "" : " and " + request.hbase()) + "; Spark on "
                + request.master();
    }

    @Override
    public List<String> lines() {
        return List.of(
                "Dry run: nothing was changed. A rebuild would:",
                row(
                        "Read",
                        count(history.files().size(), "file") + ", " + count(history.bytes(), "byte") + ", in "
                                + history.folder()),
                row("Compute", "every snapshot as of " + asOf()),
                row(
                        "Write",
                        "a generation in " + request.data().generations() + ", keeping " + request.keepGenerations()),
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
        json.put("history", history.folder().toString());
        json.put("files", history.files().size());
        json.put("bytes", history.bytes());
        json.put("asOf", asOf());
        json.put("generations", request.data().generations().toString());
        json.put("keepGenerations", request.keepGenerations());
        json.put("redis", Objects.toString(request.redis(), null));
        json.put("hbase", Objects.toString(request.hbase(), null));
        json.put("master", request.master());
        return json;
    }

    private String asOf() {
        if (request.moment() instanceof RebuildRequest.Moment.At at) {
            return at.time().toString();
        }
        return request.moment().isChosen() ? "the newest event" : "now";
    }
}
