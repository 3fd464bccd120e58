package dev.openrec.cli.output;

import dev.openrec.backfill.audit.AuditRequest;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.rebuild.Reading;
import dev.openrec.stores.generation.Head;
import java.util.LinkedHashMap;
import java.util.Map;

/** Wording that {@code rebuild}, {@code backfill} and {@code verify} share. */
public final class AuditWords {
    static final String STREAM_DIED =
            "The stream ended without a checkpoint, so only Kafka has the input of the newer keys."
                    + " They cannot be checked or mended until it is started again.";

    private AuditWords() {}

    /** The line that a backfill or a verification starts with. */
    public static String places(AuditRequest request, boolean writes) {
        return "Reading " + request.source().history() + (writes && !request.dryRun() ? "; writing " : " and ")
                + request.redis() + "; Spark on " + request.source().spark().master();
    }

    static String reading(Reading reading) {
        String read = Words.count(reading.files(), "file") + ", " + Words.count(reading.bytes(), "byte");
        Head head = reading.head();
        return head == null
                ? "all of history (" + read + "), since " + reading.whyAll()
                : "generation " + head.generation().id() + " and what it lacks (" + read + ")";
    }

    static Map<String, Object> json(Reading reading) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put(
                "generation",
                reading.head() == null ? null : reading.head().generation().id());
        json.put("files", reading.files());
        json.put("bytes", reading.bytes());
        return json;
    }

    /** In the singular. */
    static String name(KeyKind kind) {
        return switch (kind) {
            case ITEMS -> "item";
            case NEW_ITEMS -> "new: set";
            case USERS -> "user";
            case EVENT_SETS -> "event set";
            case SNAPSHOTS -> "snapshot";
        };
    }

    static String replaced(long keys, boolean dryRun) {
        return (dryRun ? "Would replace " : "Replaced ") + Words.count(keys, "key") + " of the wrong type.";
    }

    static String leftToOtherJob(long sets) {
        return Words.count(sets, "event set")
                + ", which another job may be writing. Once it has stopped for 10 minutes, add --other-job-stopped.";
    }
}
