package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.KafkaMessageDecoder;
import dev.openrec.core.message.KafkaTimestampAndOffset;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageEnvelope;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.delimited.GeneratedEventId;
import dev.openrec.ingest.field.EntityBuilder;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.input.ConnectJson;
import dev.openrec.ingest.mapping.DebeziumChange.Kind;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies a mapping to the records of one partition or import. If the mapping {@linkplain Mapping#canDelete can delete}, it must get the records in their order. Otherwise it keeps no state, and is thread-safe.
 */
final class RecordMapper {
    private static final int MAX_ELEMENTS = 10_000;
    private static final int MAX_BYTES_OF_ALL_MESSAGES = 16 << 20;

    private final Mapping mapping;
    private final String idField;
    private final long revision;
    private final Consumer<String> warnings;
    private final BiConsumer<FieldPath, JsonNode> onLookup;
    private final boolean unwrapsConnectSchema;
    private final ChangeTimestampAssigner timestamps;

    /** The previous record, if it was a change record that deleted its row. */
    private @Nullable SourceRecord lastDelete;

    /** {@code revision} is added to each {@code occurredAt}. {@code onLookup} receives each path that is looked up, with its value. */
    RecordMapper(
            Mapping mapping,
            long revision,
            ChangeTimestampAssigner timestamps,
            Consumer<String> warnings,
            BiConsumer<FieldPath, JsonNode> onLookup) {

        this.mapping = mapping;
        this.idField = ImportableField.idOf(mapping.type()).name();
        this.revision = revision;
        this.timestamps = timestamps;
        this.warnings = warnings;
        this.onLookup = onLookup;
        this.unwrapsConnectSchema =
                mapping.paths().noneMatch(path -> path.steps().get(0).equalsIgnoreCase("payload"));
    }

    /** Returns no message for a record that is filtered. If any element of a record cannot be mapped, the whole record is rejected. */
    List<MappedMessage> map(SourceRecord source, Instant now) throws RejectionException {
        Instant arrival = arrivalOf(source, now);
        if (source.value() == null) {
            return mapNullValue(source, arrival);
        }
        if (mapping.envelope() == Mapping.Envelope.DEBEZIUM) {
            return mapChange(source, DebeziumChange.of(source.value()), arrival);
        }
        RecordFields fields = fieldsOf(source, source.value());
        return mapping.explode() == null
                ? mapElement(fields, new HashMap<>(), arrival)
                : mapElements(fields, mapping.explode(), arrival);
    }

    /**
     * Dates a Kafka record that {@link #map} has just rejected, so that it keeps its place among its row's changes when it is imported later.
     * Returns its {@code occurredAt} if that differs from its own time, and otherwise 0.
     */
    long dateRejected(SourceRecord source, Instant now) throws RejectionException {
        if (source.value() == null) {
            return 0;
        }
        Instant arrival = arrivalOf(source, now);
        DebeziumChange change =
                mapping.envelope() == Mapping.Envelope.DEBEZIUM ? DebeziumChange.of(source.value()) : null;
        MappingEvaluator selected = select(
                change == null
                        ? fieldsOf(source, source.value())
                        : RecordFields.of(source, change.row(), change.record()),
                arrival);
        long ownMillis = selected.occurredAt();
        if (!mapping.needsTimestampAssigner(ownMillis)) {
            return 0;
        }
        if (ownMillis == 0) {
            ownMillis = change != null && change.timeMillis() != 0 ? change.timeMillis() : arrival.toEpochMilli();
        }
        boolean deleted = (change != null && change.kind() == Kind.DELETE) || selected.isDelete();
        long millis = timestamps.next(ownMillis, idOfRow(source, selected), deleted);
        return millis == ownMillis ? 0 : millis;
    }

    private static Instant arrivalOf(SourceRecord source, Instant now) {
        return source.kafka() == null
                ? now
                : KafkaMessageDecoder.arrivalOf(source.kafka().timestampMillis(), now);
    }

    private RecordFields fieldsOf(SourceRecord source, ObjectNode value) throws RejectionException {
        return RecordFields.of(
                source, unwrapsConnectSchema ? ConnectJson.payloadOf(value) : value, MissingNode.getInstance());
    }

    private String idOfRow(SourceRecord source, MappingEvaluator selected) throws RejectionException {
        String id = selected.id();
        return id != null ? id : idOfKey(source, selected.arrival());
    }

    /** A record without the array is mapped once, with null for the element, since one topic often has records with and without it. */
    private List<MappedMessage> mapElements(RecordFields record, FieldPath path, Instant arrival)
            throws RejectionException {
        JsonNode array = FieldPath.unquoted(record.get(path));
        Map<String, Integer> idCounts = new HashMap<>();
        if (!array.isArray()) {
            return mapElement(record.withElement(path, array, 0), idCounts, arrival);
        }
        if (array.isEmpty()) {
            RecordFields withoutElement = record.withElement(path, MissingNode.getInstance(), 0);
            return select(withoutElement, arrival).lacksItemOrId()
                    ? List.of()
                    : mapElement(withoutElement, idCounts, arrival);
        }
        List<MappedMessage> messages = new ArrayList<>();
        long bytes = 0;
        for (int index = 0; index < array.size(); index++) {
            if (array.size() > MAX_ELEMENTS || bytes > MAX_BYTES_OF_ALL_MESSAGES) {
                throw new RejectionException(
                        Reason.TOO_LARGE,
                        "explode: " + path + " gives more than the limit of 10,000 messages or 16 MiB");
            }
            try {
                for (MappedMessage mapped :
                        mapElement(record.withElement(path, array.get(index), index), idCounts, arrival)) {
                    messages.add(mapped);
                    bytes += mapped.message().line().length;
                }
            } catch (RejectionException e) {
                throw e.inField(path + "[" + index + "]");
            }
        }
        return messages;
    }

    /** {@code idCounts} numbers the elements that share an id, such as their order's, so that each is an event of its own. */
    private List<MappedMessage> mapElement(RecordFields fields, Map<String, Integer> idCounts, Instant arrival)
            throws RejectionException {
        MappingEvaluator selected = select(fields, arrival);
        if (!selected.passesWhere()) {
            return List.of();
        }
        boolean deleted = selected.isDelete();
        String id = selected.id();
        String hash = null;
        if (id == null && mapping.type() == EntityType.EVENT && !deleted) {
            hash = fields.source().hash(fields.index());
            id = GeneratedEventId.of(hash, 1);
        } else if (id == null) {
            throw noId();
        } else if (mapping.type() == EntityType.EVENT && idCounts.merge(id, 1, Integer::sum) > 1) {
            id += "#" + idCounts.get(id);
        }
        Message message = message(fields.source(), selected, id, deleted, 0);
        return List.of(new MappedMessage(message, fields.source().kafka() == null ? hash : null));
    }

    /** A row that an update makes fail {@code where} is deleted. A delete ignores {@code where}, since it may have only the row's key. */
    private List<MappedMessage> mapChange(SourceRecord source, DebeziumChange change, Instant arrival)
            throws RejectionException {
        lastDelete = change.kind() == Kind.DELETE ? source : null;
        if (change.kind() == Kind.NOT_A_ROW) {
            return List.of();
        }
        MappingEvaluator selected = select(RecordFields.of(source, change.row(), change.record()), arrival);
        boolean counts = change.kind() != Kind.DELETE && selected.passesWhere();
        if (!counts && change.kind() == Kind.CREATE) {
            return List.of();
        }
        String id = idOfRow(source, selected);
        return List.of(new MappedMessage(
                message(source, selected, id, !counts || selected.isDelete(), change.timeMillis()), null));
    }

    private List<MappedMessage> mapNullValue(SourceRecord source, Instant arrival) throws RejectionException {
        if (mapping.nullValue() == Mapping.NullValue.REJECT) {
            throw new RejectionException(
                    Reason.NO_VALUE,
                    "the record's value is null; null-value in the mapping can make that a delete of its key");
        }
        // Debezium follows each delete with a null value, only so that Kafka can compact the topic.
        if (mapping.nullValue() == Mapping.NullValue.IGNORE || (lastDelete != null && lastDelete.hasKeyOf(source))) {
            return List.of();
        }
        String id = idOfKey(source, arrival);
        OptionalLong occurredAt = timestamps.nextTombstone(arrival.toEpochMilli(), id);
        return occurredAt.isEmpty()
                ? List.of()
                : List.of(new MappedMessage(
                        validate(
                                source,
                                true,
                                occurredAt.getAsLong(),
                                JsonNodeFactory.instance.objectNode().put(idField, id),
                                arrival),
                        null));
    }

    /** A key that is an object takes the place of the row. Any other key is the value of the one field that {@code id} reads, or else the id itself. */
    private String idOfKey(SourceRecord source, Instant arrival) throws RejectionException {
        JsonNode key = source.key();
        String text = FieldPath.textOf(key);
        if (source.kafka() == null || text == null) {
            throw noId();
        }
        MappingExpression expression = mapping.id();
        if (expression == null) {
            MessageDigest digest = Digests.sha256();
            digest.update((source.kafka().topic() + " " + text).getBytes(UTF_8));
            return GeneratedEventId.of(Digests.shortHex(digest), 1);
        }
        RecordFields ofKey = RecordFields.of(source, key, MissingNode.getInstance());
        List<FieldPath> columns = expression.paths().stream()
                .filter(path -> !path.steps().get(0).equals(RecordFields.KAFKA))
                .toList();
        MappingExpression.Fields fields =
                path -> key.isContainerNode() || !columns.contains(path) ? ofKey.get(path) : key;
        String id = !key.isContainerNode() && columns.size() > 1
                ? mapping.ids().read(text)
                : new MappingEvaluator(mapping, fields, source.numberParser(), arrival).id();
        if (id == null) {
            throw new RejectionException(
                    Reason.MISSING_FIELD,
                    "id: the key " + Strings.shorten(text) + " lacks the fields that the id is made of");
        }
        return id;
    }

    /** A delete has only the id. {@code changeMillis} is the time in a change record, or 0. */
    private Message message(
            SourceRecord source, MappingEvaluator selected, String id, boolean deleted, long changeMillis)
            throws RejectionException {
        EntityBuilder entity =
                new EntityBuilder(mapping.type(), mapping.ids(), mapping.times(), selected.arrival(), warnings);
        entity.data().put(idField, id);
        if (!deleted) {
            selected.fill(entity);
        }
        long occurredAt = selected.occurredAt();
        boolean needsAssigner = mapping.needsTimestampAssigner(occurredAt);
        if (occurredAt == 0) {
            occurredAt = changeMillis != 0 ? changeMillis : defaultOccurredAt(source, entity, selected.arrival());
        }
        if (!needsAssigner) {
            return validate(source, deleted, occurredAt, entity.data(), selected.arrival());
        }
        long movedMillis = source.kafka() == null ? 0 : source.kafka().movedOccurredAt();
        occurredAt = timestamps.next(Math.max(occurredAt, movedMillis), id, deleted);
        Message message = validate(source, deleted, occurredAt, entity.data(), selected.arrival());
        timestamps.accept(occurredAt);
        return message;
    }

    /** A record that can be changed later is dated by its arrival in Kafka. Any other is dated by its own time, as a row is. */
    private long defaultOccurredAt(SourceRecord source, EntityBuilder entity, Instant arrival)
            throws RejectionException {
        if (source.kafka() != null && (mapping.canDelete() || mapping.type() != EntityType.EVENT)) {
            return arrival.toEpochMilli();
        }
        if (mapping.operation() != null || mapping.envelope() == Mapping.Envelope.DEBEZIUM) {
            throw new RejectionException(
                    Reason.MISSING_FIELD,
                    "occurredAt: a change in a file needs a time or a version, by which it is ordered");
        }
        return entity.ownTimeMillis();
    }

    /** Changes of one millisecond are ordered by their offsets or, in files, by their lines. */
    private Message validate(SourceRecord source, boolean deleted, long occurredAt, ObjectNode data, Instant arrival)
            throws RejectionException {
        KafkaTimestampAndOffset position = source.kafka() != null
                ? KafkaMessageDecoder.positionOf(source.kafka().timestampMillis(), source.number())
                : mapping.canDelete() ? new KafkaTimestampAndOffset(0, source.number()) : KafkaTimestampAndOffset.NONE;
        Message message = Message.of(new MessageEnvelope(
                mapping.type(), deleted, EpochTime.occurredAtMillis(occurredAt + revision), position, data));
        message.checkNotAheadOf(arrival);
        return message;
    }

    private MappingEvaluator select(RecordFields fields, Instant arrival) {
        return new MappingEvaluator(
                mapping,
                path -> {
                    JsonNode value = fields.get(path);
                    onLookup.accept(path, value);
                    return value;
                },
                fields.source().numberParser(),
                arrival);
    }

    private static RejectionException noId() {
        return new RejectionException(Reason.MISSING_FIELD, "id: the value is null or blank");
    }
}
