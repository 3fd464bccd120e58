package dev.openrec.ingest.input;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.avro.AvroJsonDecoder;
import dev.openrec.ingest.field.FieldPath;
import java.time.LocalDate;
import java.util.Base64;

/** Reads the JSON of Kafka Connect, whose converter wraps keys and values in {@code schema} and {@code payload} unless it is told not to. */
public final class ConnectJson {
    private ConnectJson() {}

    /** Returns JSON that has no such wrapper as it is. */
    public static JsonNode payloadOf(JsonNode json) throws RejectionException {
        return isWrapped(json) ? converted(json.path("payload"), json.path("schema")) : json;
    }

    static boolean isWrapped(JsonNode json) {
        return json.size() == 2 && json.has("schema") && json.has("payload");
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
                case AvroJsonDecoder.VARIABLE_SCALE_DECIMAL -> decimal(value.path("value"), value.path("scale"));
                case AvroJsonDecoder.DEBEZIUM_DATE, "org.apache.kafka.connect.data.Date" ->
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
}
