package dev.openrec.ingest.mapping;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.avro.SchemaRegistryClient;
import dev.openrec.ingest.field.FieldNumberParser;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.ConnectJson;
import dev.openrec.ingest.records.JsonRecordReader;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Decodes and maps Kafka records. It is thread-safe, unless it {@linkplain #needsPartitionOrder needs the records in order}. */
public final class KafkaRecordMapper {
    private final Mapping mapping;
    private final @Nullable SchemaRegistryClient registry;
    private final long revision;
    private final boolean readsKey;
    private final RecordMapper ofAnyPartition;
    private final Map<List<Object>, PartitionState> byPartition = new HashMap<>();

    /**
     * The result of {@link #mapInOrder}: either messages or a rejection.
     *
     * @param movedOccurredAt see {@link KafkaSourceRecord}
     * @param changes the timestamps of the partition's changes, up to and including this record
     */
    public record Outcome(
            List<Message> messages,
            @Nullable RejectionException rejection,
            long movedOccurredAt,
            @Nullable ChangeTimestamps changes) {}

    private record PartitionState(RecordMapper mapper, ChangeTimestampAssigner timestamps, long lastOffset) {}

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
        this.ofAnyPartition = newMapper(mapping, revision, new ChangeTimestampAssigner(null));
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
        return ofAnyPartition.map(decode(record), now);
    }

    /**
     * Maps the next record of a partition, for a mapping that {@linkplain #needsPartitionOrder needs the records in order}. {@code changes} comes
     * from the previous record's outcome. With it, reading can resume after a restart, or go back to an earlier record.
     */
    public Outcome mapInOrder(KafkaSourceRecord record, @Nullable ChangeTimestamps changes, Instant now) {
        PartitionState state = requireNonNull(byPartition.compute(
                List.of(record.topic(), record.partition()), (partition, previous) -> {
                    if (previous != null && previous.lastOffset() < record.offset()) {
                        return new PartitionState(previous.mapper(), previous.timestamps(), record.offset());
                    }
                    ChangeTimestampAssigner timestamps = new ChangeTimestampAssigner(changes);
                    return new PartitionState(newMapper(mapping, revision, timestamps), timestamps, record.offset());
                }));
        try {
            List<Message> messages = state.mapper().map(decode(record), now).stream()
                    .map(MappedMessage::message)
                    .toList();
            return new Outcome(messages, null, 0, state.timestamps().snapshot());
        } catch (RejectionException rejection) {
            long movedOccurredAt = dateRejected(state.mapper(), record, now);
            return new Outcome(
                    List.of(), rejection, movedOccurredAt, state.timestamps().snapshot());
        }
    }

    private long dateRejected(RecordMapper mapper, KafkaSourceRecord record, Instant now) {
        try {
            return mapper.dateRejected(decode(record), now);
        } catch (RejectionException lacksIdOrTime) {
            return 0;
        }
    }

    private static RecordMapper newMapper(Mapping mapping, long revision, ChangeTimestampAssigner timestamps) {
        return new RecordMapper(mapping, revision, timestamps, warning -> {}, (path, value) -> {});
    }

    private SourceRecord decode(KafkaSourceRecord record) throws RejectionException {
        return new SourceRecord(
                record.value() == null ? null : decodeValue(record.value()),
                record,
                () -> decodeKey(record.key()),
                FieldNumberParser.PLAIN,
                record.offset());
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
