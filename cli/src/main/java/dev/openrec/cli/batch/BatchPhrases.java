package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.AuditRequest;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.history.generation.BaseGeneration;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import java.util.LinkedHashMap;
import java.util.Map;

/** Wording that {@code rebuild}, {@code backfill} and {@code verify} share. */
public final class BatchPhrases {
    static final String STREAM_DIED =
            "The stream ended without a checkpoint, so only Kafka has the input of the newer keys."
                    + " They cannot be checked or mended until it is started again.";

    private BatchPhrases() {}

    /** The line that a backfill or a verification starts with. */
    public static String places(AuditRequest request, boolean writes) {
        return "Reading " + request.source().history() + (writes && !request.dryRun() ? "; writing " : " and ")
                + request.redis() + "; Spark on " + request.source().spark().master();
    }

    public static String reading(HistoryScanPlan scanPlan) {
        String read = TextFormats.count(scanPlan.files(), "file") + ", " + TextFormats.count(scanPlan.bytes(), "byte");
        BaseGeneration base = scanPlan.base();
        return base == null
                ? "all of history (" + read + "), since " + scanPlan.fullScanReason()
                : "generation " + base.generation().id() + " and what it lacks (" + read + ")";
    }

    public static Map<String, Object> json(HistoryScanPlan scanPlan) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put(
                "generation",
                scanPlan.base() == null ? null : scanPlan.base().generation().id());
        json.put("files", scanPlan.files());
        json.put("bytes", scanPlan.bytes());
        return json;
    }

    /** In the singular. */
    static String name(RedisKeyKind kind) {
        return switch (kind) {
            case ITEMS -> "item";
            case NEW_ITEMS -> "new: set";
            case USERS -> "user";
            case EVENT_SETS -> "event set";
            case SNAPSHOTS -> "snapshot";
        };
    }

    static String replaced(long keys, boolean dryRun) {
        return (dryRun ? "Would replace " : "Replaced ") + TextFormats.count(keys, "key") + " of the wrong type.";
    }

    static String leftToOtherJob(long sets) {
        return TextFormats.count(sets, "event set")
                + ", which another job may be writing. Once it has stopped for 10 minutes, add --other-job-stopped.";
    }
}
