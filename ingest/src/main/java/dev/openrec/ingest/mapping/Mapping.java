package dev.openrec.ingest.mapping;

import dev.openrec.core.message.EntityType;
import dev.openrec.ingest.avro.AvroJsonDecoder;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.field.TimeCellParser;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mapping without mistakes, ready to be applied by many threads at once.
 *
 * @param format how the records of a topic are encoded; a file's format is recognised from its content
 * @param schema decodes Avro records that have no registry's framing; null if the mapping names no schema file
 * @param select the expressions of the entity's fields, without those of the id, the operation and {@code occurredAt}
 */
public record Mapping(
        String name,
        EntityType type,
        Format format,
        @Nullable AvroJsonDecoder schema,
        Envelope envelope,
        NullValue nullValue,
        @Nullable FieldPath explode,
        @Nullable MappingExpression where,
        @Nullable MappingExpression id,
        @Nullable MappingExpression operation,
        @Nullable MappingExpression occurredAt,
        List<Selected> select,
        IdCellParser ids,
        TimeCellParser times) {

    /** The encoding of a topic's records. */
    public enum Format {
        JSON,
        AVRO
    }

    /** What surrounds the row in a record. */
    public enum Envelope {
        NONE,
        DEBEZIUM
    }

    /** What a Kafka record with a null value means. */
    public enum NullValue {
        REJECT,
        IGNORE,
        DELETE
    }

    /** One field of the entity, and how its value is computed. */
    public record Selected(ImportableField field, MappingExpression expression) {}

    public boolean needsRegistry() {
        return format == Format.AVRO && schema == null;
    }

    /** Whether a record can be a delete. The records then describe changes to rows, so their order matters. */
    public boolean canDelete() {
        return envelope == Envelope.DEBEZIUM || nullValue == NullValue.DELETE || operation != null;
    }

    /** Whether a delete may lack the field that {@code occurredAt} selects. Such a delete is ordered only by its offset or line. */
    boolean hasDeletesWithoutVersion() {
        return envelope == Envelope.DEBEZIUM || nullValue == NullValue.DELETE;
    }

    /** Whether a {@link ChangeTimestampAssigner} must date a record. {@code selectedOccurredAt} is 0 if the mapping selects none for it. */
    boolean needsTimestampAssigner(long selectedOccurredAt) {
        return hasDeletesWithoutVersion() || (canDelete() && selectedOccurredAt == 0);
    }

    /** Returns the paths of all the fields that the mapping reads, as the user wrote them. */
    Stream<FieldPath> paths() {
        return Stream.concat(
                        Stream.of(where, id, operation, occurredAt),
                        select.stream().map(Selected::expression))
                .filter(Objects::nonNull)
                .flatMap(expression -> expression.paths().stream())
                .distinct();
    }
}
