package dev.openrec.history.table;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.DecimalText;
import java.math.BigDecimal;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveStringifier;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** One row of {@link PassThroughColumns}. */
public record PassThroughRow(Group cells) {
    static final PassThroughRow NONE = new PassThroughRow(new SimpleGroup(new MessageType("none")));

    /** Formats a flat column's value, or returns null. Numbers have no exponent, times are ISO-8601, bytes are hex. */
    public @Nullable String text(int column) {
        if (cells.getFieldRepetitionCount(column) == 0) {
            return null;
        }
        String text = format(column);
        return isDecimal(column) ? new BigDecimal(text).toPlainString() : text;
    }

    public ObjectNode toJson() {
        return ParquetJsonConverter.struct(cells);
    }

    private boolean isDecimal(int column) {
        return cells.getType().getType(column).getLogicalTypeAnnotation()
                instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
    }

    private String format(int column) {
        PrimitiveType type = cells.getType().getType(column).asPrimitiveType();
        PrimitiveStringifier stringifier = type.stringifier();
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> stringifier.stringify(cells.getBoolean(column, 0));
            case INT32 -> stringifier.stringify(cells.getInteger(column, 0));
            case INT64 -> stringifier.stringify(cells.getLong(column, 0));
            case FLOAT -> plain(Double.parseDouble(Float.toString(cells.getFloat(column, 0))));
            case DOUBLE -> plain(cells.getDouble(column, 0));
            case BINARY, FIXED_LEN_BYTE_ARRAY -> stringifier.stringify(cells.getBinary(column, 0));
            case INT96 -> ParquetJsonConverter.timeOf(cells.getInt96(column, 0)).toString();
        };
    }

    /**
     * Formats the value as an id or a time. Unlike {@link #text}, this writes 17.00 as 17, returns null for NaN, and
     * reads untyped bytes as text, because older writers store text that way.
     */
    public @Nullable String key(int column) {
        String text = text(column);
        if (text != null && isDecimal(column)) {
            return new BigDecimal(text).stripTrailingZeros().toPlainString();
        }
        PrimitiveType type = cells.getType().getType(column).asPrimitiveType();
        return switch (type.getPrimitiveTypeName()) {
            case BINARY -> text != null && type.getLogicalTypeAnnotation() == null ? cells.getString(column, 0) : text;
            case FLOAT, DOUBLE -> "NaN".equals(text) ? null : text;
            default -> text;
        };
    }

    /** Whether the cell is a float or double too large to tell a whole number from the next. */
    public boolean hasLostPrecision(int column) {
        return cells.getFieldRepetitionCount(column) > 0
                && switch (cells.getType().getType(column).asPrimitiveType().getPrimitiveTypeName()) {
                    case FLOAT -> Math.ulp(cells.getFloat(column, 0)) > 1;
                    case DOUBLE -> Math.ulp(cells.getDouble(column, 0)) > 1;
                    default -> false;
                };
    }

    void writeTo(RecordConsumer out, int columns) {
        write(cells, columns, out);
    }

    private static void write(Group group, int fields, RecordConsumer out) {
        for (int field = 0; field < fields; field++) {
            int count = group.getFieldRepetitionCount(field);
            if (count == 0) {
                continue;
            }
            Type type = group.getType().getType(field);
            out.startField(type.getName(), field);
            for (int index = 0; index < count; index++) {
                if (type.isPrimitive()) {
                    group.writeValue(field, index, out);
                } else {
                    out.startGroup();
                    write(group.getGroup(field, index), type.asGroupType().getFieldCount(), out);
                    out.endGroup();
                }
            }
            out.endField(type.getName(), field);
        }
    }

    private static String plain(double number) {
        return Double.isFinite(number) ? DecimalText.plain(number) : Double.toString(number);
    }
}
