package dev.openrec.cli.batch;

import static dev.openrec.cli.output.HumanReadableFormats.count;

import dev.openrec.backfill.audit.AuditFindings;
import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.rebuild.resolve.BatchJobConfig;

/** The phrases that the outputs of {@code rebuild}, {@code backfill} and {@code verify} share. */
final class BatchSummaryPhrases {
    static final String STREAM_DIED =
            "The stream ended without a checkpoint, so only Kafka has the input of the newer keys."
                    + " They cannot be checked or repaired until the stream is started again.";

    private BatchSummaryPhrases() {}

    /** Ends a command's first line. Unless the user chose Spark, it is not yet known whether the job will start it. */
    static String chosenSpark(BatchJobConfig config) {
        return config.spark().chosenByUser() ? "; Spark on " + config.spark() : "";
    }

    static String singularName(RedisKeyKind kind) {
        return switch (kind) {
            case ITEMS -> "item";
            case NEW_ITEMS -> "new: set";
            case USERS -> "user";
            case EVENT_SETS -> "event set";
            case SNAPSHOTS -> "snapshot";
        };
    }

    static String replacedWrongType(AuditFindings found, RedisAuditRequest request) {
        return (request.dryRun() ? "Would replace " : "Replaced ")
                + count(found.of(AuditFindings.Counter.WRONG_TYPE), "key") + " of the wrong type.";
    }

    static String leftToOtherJob(long sets) {
        return count(sets, "event set")
                + ", which another job may be writing. Once it has stopped for 10 minutes, add --other-job-stopped.";
    }
}
