package dev.openrec.ingest.mapping;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.avro.AvroJsonDecoder;
import dev.openrec.ingest.field.FieldPath;
import java.time.LocalDate;
import java.util.Base64;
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
        JsonNode record = withoutConnectSchema(value);
        if (record.path("op").isTextual()
                && (record.has("after")
                        || record.has("before")
                        || record.path("source").isObject())) {
            Kind kind = kindOf(record.path("op").asText());
            return new DebeziumChange(
                    record,
                    kind,
                    record.path(kind == Kind.DELETE ? "before" : "after"),
                    firstTime(record.path("source").path("ts_ms"), record.path("ts_ms")));
        }
        Kind kind = "true".equalsIgnoreCase(FieldPath.textOf(record.path("__deleted")))
                ? Kind.DELETE
                : kindOf(requireNonNullElse(record.path("__op").textValue(), "u"));
        return new DebeziumChange(
                record, kind, record, firstTime(record.path("__source_ts_ms"), record.path("__ts_ms")));
    }

    /** Kafka Connect's JSON converter wraps keys and values in {@code schema} and {@code payload}, unless it is told not to. */
    static JsonNode withoutConnectSchema(JsonNode json) throws RejectionException {
        return json.size() == 2 && json.has("schema") && json.has("payload")
                ? converted(json.path("payload"), json.path("schema"))
                : json;
    }

    /** Converts the types whose JSON means nothing without the schema: a decimal is in Base64, and a date counts days. */
    private static JsonNode converted(JsonNode value, JsonNode schema) throws RejectionException {
        if (value.isNull()) {
            return value;
        }
        try {
            return switch (schema.path("name").asText()) {
                case "org.apache.kafka.connect.data.Decimal" ->
                    decimal(value, schema.path("parameters").path("scale"));
                case "io.debezium.data.VariableScaleDecimal" -> decimal(value.path("value"), value.path("scale"));
                case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" ->
                    TextNode.valueOf(LocalDate.ofEpochDay(intIn(value)).toString());
                default -> value instanceof ObjectNode struct ? convertedFields(struct, schema) : value;
            };
        } catch (IllegalArgumentException e) {
            throw new RejectionException(
                    Reason.WRONG_SHAPE,
                    Strings.quote(schema.path("field").asText()) + " does not fit the record's schema");
        }
    }

    private static ObjectNode convertedFields(ObjectNode struct, JsonNode schema) throws RejectionException {
        ObjectNode converted = struct.objectNode().setAll(struct);
        for (JsonNode field : schema.path("fields")) {
            String name = field.path("field").asText();
            if (struct.has(name)) {
                converted.set(name, converted(struct.path(name), field));
            }
        }
        return converted;
    }

    /** With the converter's {@code decimal.format=NUMERIC}, the value is a number already. */
    private static JsonNode decimal(JsonNode value, JsonNode scale) throws RejectionException {
        return value.isTextual()
                ? AvroJsonDecoder.decimal(Base64.getDecoder().decode(value.asText()), intIn(scale))
                : value;
    }

    private static int intIn(JsonNode value) {
        return Integer.parseInt(String.valueOf(FieldPath.textOf(value)));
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
                .orElse(0L);
    }
}
