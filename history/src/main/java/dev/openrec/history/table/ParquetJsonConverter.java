package dev.openrec.history.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Strings;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.function.Supplier;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Converts a Parquet row to a JSON tree. Timestamps and dates become ISO-8601 text, and decimals become numbers. */
final class ParquetJsonConverter {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private ParquetJsonConverter() {}

    static ObjectNode struct(Group group) {
        ObjectNode object = NODES.objectNode();
        for (int field = 0; field < group.getType().getFieldCount(); field++) {
            object.set(group.getType().getFieldName(field), field(group, field));
        }
        return object;
    }

    private static JsonNode field(Group group, int field) {
        int count = group.getFieldRepetitionCount(field);
        if (!group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
            return count == 0 ? NODES.nullNode() : value(group, field, 0);
        }
        ArrayNode array = NODES.arrayNode();
        for (int index = 0; index < count; index++) {
            array.add(value(group, field, index));
        }
        return array;
    }

    private static JsonNode value(Group parent, int field, int index) {
        if (parent.getType().getType(field).isPrimitive()) {
            return primitive(parent, field, index);
        }
        Group group = parent.getGroup(field, index);
        GroupType type = group.getType();
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (type.getFieldCount() != 1 || !type.getType(0).isRepetition(Type.Repetition.REPEATED)) {
            return struct(group);
        }
        if (annotation instanceof ListLogicalTypeAnnotation) {
            return list(group);
        }
        // Older writers annotate a map as MAP_KEY_VALUE.
        boolean isMap =
                annotation instanceof MapLogicalTypeAnnotation || annotation instanceof MapKeyValueTypeAnnotation;
        return isMap && !type.getType(0).isPrimitive() ? map(group) : struct(group);
    }

    /** Follows the backward-compatibility rules of Parquet's specification, by which the repeated field may be the element. */
    private static JsonNode list(Group list) {
        Type repeated = list.getType().getType(0);
        if (repeated.isPrimitive()
                || repeated.asGroupType().getFieldCount() != 1
                || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
                || repeated.getName().equals("array")
                || repeated.getName().equals(list.getType().getName() + "_tuple")) {
            return field(list, 0);
        }
        ArrayNode array = NODES.arrayNode();
        for (int index = 0; index < list.getFieldRepetitionCount(0); index++) {
            array.add(field(list.getGroup(0, index), 0));
        }
        return array;
    }

    private static JsonNode map(Group map) {
        ObjectNode object = NODES.objectNode();
        for (int index = 0; index < map.getFieldRepetitionCount(0); index++) {
            Group entry = map.getGroup(0, index);
            JsonNode key = field(entry, 0);
            object.set(
                    key.isTextual() ? key.textValue() : key.toString(),
                    entry.getType().getFieldCount() > 1 ? field(entry, 1) : NODES.nullNode());
        }
        return object;
    }

    private static JsonNode primitive(Group group, int field, int index) {
        PrimitiveType type = group.getType().getType(field).asPrimitiveType();
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> NODES.booleanNode(group.getBoolean(field, index));
            case FLOAT -> JsonTreeParser.number(group.getFloat(field, index));
            case DOUBLE -> JsonTreeParser.number(group.getDouble(field, index));
            case INT32 -> {
                int number = group.getInteger(field, index);
                yield whole(type, number, () -> type.stringifier().stringify(number));
            }
            case INT64 -> {
                long number = group.getLong(field, index);
                yield whole(type, number, () -> type.stringifier().stringify(number));
            }
            case INT96 -> NODES.textNode(timeOf(group.getInt96(field, index)).toString());
            case BINARY, FIXED_LEN_BYTE_ARRAY -> binary(type, group.getBinary(field, index));
        };
    }

    /** Decodes an INT96, which is how Spark and Hive write timestamps by default. */
    static Instant timeOf(Binary int96) {
        NanoTime time = NanoTime.fromBinary(int96);
        return LocalDate.EPOCH
                .with(JulianFields.JULIAN_DAY, time.getJulianDay())
                .atStartOfDay(ZoneOffset.UTC)
                .toInstant()
                .plusNanos(time.getTimeOfDayNanos());
    }

    private static JsonNode whole(PrimitiveType type, long number, Supplier<String> text) {
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
            ChronoUnit unit = ChronoUnit.valueOf(timestamp.getUnit().name());
            return NODES.textNode(Instant.EPOCH.plus(number, unit).toString());
        }
        if (annotation instanceof DateLogicalTypeAnnotation) {
            return NODES.textNode(LocalDate.ofEpochDay(number).toString());
        }
        if (annotation instanceof TimeLogicalTypeAnnotation) {
            return NODES.textNode(text.get());
        }
        return annotation instanceof DecimalLogicalTypeAnnotation
                ? decimal(text.get())
                : JsonTreeParser.number(text.get());
    }

    /** Bytes without a type are text if they are valid UTF-8, because older writers store text that way. */
    private static JsonNode binary(PrimitiveType type, Binary bytes) {
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (annotation instanceof DecimalLogicalTypeAnnotation) {
            return decimal(type.stringifier().stringify(bytes));
        }
        if (annotation instanceof Float16LogicalTypeAnnotation) {
            return JsonTreeParser.number(Float.parseFloat(type.stringifier().stringify(bytes)));
        }
        if (annotation instanceof UUIDLogicalTypeAnnotation || annotation instanceof IntervalLogicalTypeAnnotation) {
            return NODES.textNode(type.stringifier().stringify(bytes));
        }
        return NODES.textNode(Strings.decodeOrBase64(bytes.getBytes()));
    }

    private static JsonNode decimal(String text) {
        return JsonTreeParser.number(DecimalText.plain(new BigDecimal(text)));
    }
}
