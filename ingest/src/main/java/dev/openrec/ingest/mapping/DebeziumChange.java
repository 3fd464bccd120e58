package dev.openrec.ingest.mapping;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.KafkaMessageDecoder;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.ConnectJson;
import dev.openrec.ingest.input.DebeziumRecordGuard;
import java.util.stream.Stream;

/**
 * A change record of Debezium, either plain or flattened by its {@code ExtractNewRecordState} transformation.
 *
 * @param record the change record without Kafka Connect's schema
 * @param row the row after the change, or before it for a delete
 * @param timeMillis when the database made the change; 0 if the record does not say
 */
record DebeziumChange(JsonNode record, Kind kind, JsonNode row, long timeMillis) {
    /** What Debezium writes for a large value that an update has left unchanged and the database's log omits. */
    static final String UNAVAILABLE_VALUE = "__debezium_unavailable_value";

    /** What has happened to the row. A flattened record that does not say counts as an update. */
    enum Kind {
        CREATE,
        UPDATE,
        DELETE,
        NOT_A_ROW
    }

    static DebeziumChange of(ObjectNode value) throws RejectionException {
        JsonNode record = ConnectJson.payloadOf(value);
        if (DebeziumRecordGuard.isPlain(record)) {
            Kind kind = kindOf(record.path("op").asText());
            return new DebeziumChange(
                    record,
                    kind,
                    record.path(kind == Kind.DELETE ? "before" : "after"),
                    firstTime(record.path("source").path("ts_ms"), record.path("ts_ms")));
        }
        Kind kind = KafkaMessageDecoder.isFlattenedDelete(record)
                ? Kind.DELETE
                : kindOf(requireNonNullElse(record.path("__op").textValue(), "u"));
        return new DebeziumChange(
                record, kind, record, firstTime(record.path("__source_ts_ms"), record.path("__ts_ms")));
    }

    private static Kind kindOf(String op) throws RejectionException {
        return switch (op) {
            case "c", "r" -> Kind.CREATE;
            case "u" -> Kind.UPDATE;
            case "d" -> Kind.DELETE;
            case "m" -> Kind.NOT_A_ROW;
            case "t" ->
                throw new RejectionException(
                        Reason.BAD_ENVELOPE, "the table was truncated, and the record does not say which rows it had");
            default -> throw new RejectionException(Reason.BAD_ENVELOPE, "Debezium has no op " + Strings.quote(op));
        };
    }

    private static long firstTime(JsonNode... candidates) {
        return Stream.of(candidates)
                .map(time -> DecimalText.whole(FieldPath.textOf(time)))
                .filter(millis -> millis != null && millis > 0)
                .findFirst()
                .map(EpochTime::occurredAtMillis)
                .orElse(0L);
    }
}
