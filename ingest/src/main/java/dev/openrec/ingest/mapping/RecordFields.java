package dev.openrec.ingest.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.FieldPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a mapping's paths refer to, for one record or for one element of its exploded array.
 *
 * @param row the record, or the row in a change record
 * @param change the whole change record, or a missing node
 * @param exploded the path of the array, which stands for the element; null if the mapping explodes nothing
 * @param index the element's position, from 0
 * @param found caches the values outside the array, since looking one up may parse the JSON in a long string
 */
record RecordFields(
        SourceRecord source,
        JsonNode row,
        JsonNode change,
        @Nullable FieldPath exploded,
        JsonNode element,
        int index,
        Map<FieldPath, JsonNode> found)
        implements MappingExpression.Fields {
    static final String KAFKA = "_kafka";
    static final List<String> KAFKA_FIELDS = List.of("key", "headers", "timestamp", "offset", "partition", "topic");

    private static final String DEBEZIUM = "_debezium";
    private static final String ELEMENT = "_element";
    private static final String INDEX = "_index";

    static RecordFields of(SourceRecord source, JsonNode row, JsonNode change) {
        return new RecordFields(source, row, change, null, MissingNode.getInstance(), 0, new HashMap<>());
    }

    RecordFields withElement(FieldPath array, JsonNode value, int position) {
        return new RecordFields(source, row, change, array, value, position, found);
    }

    @Override
    public JsonNode get(FieldPath path) throws RejectionException {
        return switch (path.steps().get(0)) {
            case KAFKA -> path.from(2, ofKafka(path.steps().get(1)));
            case DEBEZIUM -> path.from(1, change);
            case ELEMENT -> path.from(1, element);
            case INDEX -> number(index);
            default -> ofRow(path);
        };
    }

    private JsonNode ofRow(FieldPath path) {
        if (exploded == null) {
            return path.in(row);
        }
        return path.startsWith(exploded)
                ? path.from(exploded.steps().size(), element)
                : found.computeIfAbsent(path, absent -> path.in(row));
    }

    private JsonNode ofKafka(String name) throws RejectionException {
        KafkaSourceRecord kafka = source.kafka();
        if (kafka == null) {
            return MissingNode.getInstance();
        }
        return switch (name) {
            case "key" -> source.key();
            case "headers" -> {
                ObjectNode headers = JsonNodeFactory.instance.objectNode();
                kafka.headers().forEach(headers::put);
                yield headers;
            }
            case "timestamp" ->
                kafka.timestampMillis() < 0 ? MissingNode.getInstance() : number(kafka.timestampMillis());
            case "offset" -> number(kafka.offset());
            case "partition" -> number(kafka.partition());
            default -> TextNode.valueOf(kafka.topic());
        };
    }

    private static JsonNode number(long value) {
        return JsonTreeParser.number(Long.toString(value));
    }
}
