package dev.openrec.ingest.input;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import java.util.List;
import java.util.function.Predicate;

/** Refuses Debezium's change records when there is no mapping, because a deleted row would become a live entity. */
public final class DebeziumRecordGuard {
    private DebeziumRecordGuard() {}

    /** Whether a record has a key that Debezium's ExtractNewRecordState transformation adds. */
    public static boolean isFlattened(Predicate<String> hasKey) {
        return hasKey.test("__deleted") || hasKey.test("__op");
    }

    /** Whether a record is Debezium's own envelope. The envelope of a truncation may lack both {@code before} and {@code after}. */
    public static boolean isPlain(JsonNode record) {
        return record.path("op").isTextual()
                && (record.has("before")
                        || record.has("after")
                        || record.path("source").has("ts_ms"));
    }

    public static void check(JsonNode record, String errorPrefix) {
        JsonNode change = ConnectJson.isWrapped(record) ? record.path("payload") : record;
        if (isFlattened(change::has) || isPlain(change)) {
            throw refusal(errorPrefix);
        }
    }

    public static OpenrecException refusal(String errorPrefix) {
        return new OpenrecException(
                errorPrefix + " holds Debezium's change records, whose deletes would be read as live rows.",
                List.of("Give " + OptionNameInMessage.MAPPING + " a file that has the line: envelope: debezium"));
    }
}
