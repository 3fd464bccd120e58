package dev.openrec.ingest.mapping;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.avro.SchemaRegistryClient;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.ConnectJson;
import dev.openrec.ingest.records.JsonRecordReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Decodes and maps Kafka records. It is thread-safe, unless it {@linkplain #needsPartitionOrder needs the records in order}. */
public final class KafkaRecordMapper {
    private final Mapping mapping;
    private final @Nullable SchemaRegistryClient registry;
    private final long revision;
    private final boolean readsKey;
    private final Map<List<Object>, RecordMapper> byPartition = new ConcurrentHashMap<>();

    /** {@code revision} is added to each {@code occurredAt}. */
    public KafkaRecordMapper(Mapping mapping, @Nullable SchemaRegistryClient registry, long revision) {
        if (mapping.needsRegistry() && registry == null) {
            throw new UsageException(
                    "The mapping " + mapping.name()
                            + " reads Avro, so it needs a schema. Set kafka.schema-registry.url, or add schema: FILE to the mapping.");
        }
        this.mapping = mapping;
        this.registry = mapping.needsRegistry() ? registry : null;
        this.revision = revision;
        this.readsKey = mapping.canDelete()
                || mapping.paths().anyMatch(path -> path.startsWith(FieldPath.parse(RecordFields.KAFKA + ".key")));
    }

    public boolean needsPartitionOrder() {
        return mapping.canDelete();
    }

    /** Fetches the schemas that {@link #map} will need for a record. Throws {@link OutageException} if the registry is down. */
    public void loadSchemas(byte @Nullable [] key, byte @Nullable [] value) {
        if (registry != null) {
            registry.loadSchemaOf(value);
            registry.loadSchemaOf(readsKey ? key : null);
        }
    }

    /** Returns no message for a record that is filtered. It never waits for the registry. */
    public List<MappedMessage> map(KafkaSourceRecord record, Instant now) throws RejectionException {
        SourceRecord source = new SourceRecord(
                record.value() == null ? null : decodeValue(record.value()),
                record,
                () -> decodeKey(record.key()),
                record.offset());
        List<Object> partition = needsPartitionOrder() ? List.of(record.topic(), record.partition()) : List.of();
        return byPartition
                .computeIfAbsent(
                        partition, absent -> new RecordMapper(mapping, revision, warning -> {}, (path, value) -> {}))
                .map(source, now);
    }

    private ObjectNode decodeValue(byte[] value) throws RejectionException {
        if (mapping.format() == Mapping.Format.JSON) {
            if (SchemaRegistryClient.isFramed(value)) {
                throw new RejectionException(
                        Reason.NOT_JSON,
                        "the record begins like one from a schema registry; for Avro, set format: avro in the mapping");
            }
            return JsonRecordReader.parse(new TextLine(value, 1));
        }
        JsonNode decoded = registry != null
                ? registry.decode(value)
                : requireNonNull(mapping.schema()).decode(value, 0);
        if (decoded instanceof ObjectNode record) {
            return record;
        }
        throw new RejectionException(Reason.WRONG_SHAPE, "the Avro value is not a record");
    }

    /** A key is Avro from the registry, a JSON object or string, a struct as Kafka Connect's StringConverter writes it, or else plain text. */
    private JsonNode decodeKey(byte @Nullable [] key) throws RejectionException {
        if (key == null || key.length == 0) {
            return MissingNode.getInstance();
        }
        try {
            if (registry != null && SchemaRegistryClient.isFramed(key)) {
                return registry.decode(key);
            }
            String text = Strings.decode(key);
            if (text.chars().anyMatch(Character::isISOControl) && key[0] != '{') {
                throw new RejectionException(
                        Reason.WRONG_SHAPE, "it is binary, and not text, JSON or Avro from the registry");
            }
            if (text.startsWith("Struct{")) {
                return struct(text);
            }
            return key[0] == '{' || key[0] == '"'
                    ? ConnectJson.payloadOf(JsonTreeParser.parseValue(text))
                    : TextNode.valueOf(text);
        } catch (RejectionException e) {
            throw e.inField("the record's key");
        }
    }

    private static ObjectNode struct(String text) throws RejectionException {
        ObjectNode struct = JsonNodeFactory.instance.objectNode();
        for (String member : StringUtils.splitPreserveAllTokens(
                text.substring("Struct{".length(), Math.max("Struct{".length(), text.length() - 1)), ',')) {
            if (!text.endsWith("}") || !member.matches("\\w+=[^={}]*")) {
                throw new RejectionException(
                        Reason.WRONG_SHAPE,
                        "the fields of " + Strings.quote(text) + " cannot be told apart; write keys as JSON");
            }
            struct.put(StringUtils.substringBefore(member, "="), StringUtils.substringAfter(member, "="));
        }
        return struct;
    }
}
