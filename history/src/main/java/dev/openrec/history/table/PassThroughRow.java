package dev.openrec.history.table;

import dev.openrec.core.message.DecimalText;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.JulianFields;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveStringifier;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** One row of {@link PassThroughColumns}. */
public final class PassThroughRow {
    static final PassThroughRow NONE = new PassThroughRow(new SimpleGroup(new MessageType("none")));

    private final Group cells;

    PassThroughRow(Group cells) {
        this.cells = cells;
    }

    /** A flat column's value: a number without an exponent, a time in ISO-8601, bytes in hex. Null if there is none. */
    public @Nullable String text(int column) {
        if (cells.getFieldRepetitionCount(column) == 0) {
            return null;
        }
        String text = format(column);
        return isDecimal(column) ? new BigDecimal(text).toPlainString() : text;
    }

    private boolean isDecimal(int column) {
        return cells.getType().getType(column).getLogicalTypeAnnotation()
                instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
    }

    private String format(int column) {
        PrimitiveType type = cells.getType().getType(column).asPrimitiveType();
        PrimitiveStringifier words = type.stringifier();
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> words.stringify(cells.getBoolean(column, 0));
            case INT32 -> words.stringify(cells.getInteger(column, 0));
            case INT64 -> words.stringify(cells.getLong(column, 0));
            case FLOAT -> plain(Double.parseDouble(Float.toString(cells.getFloat(column, 0))));
            case DOUBLE -> plain(cells.getDouble(column, 0));
            case BINARY, FIXED_LEN_BYTE_ARRAY -> words.stringify(cells.getBinary(column, 0));
            case INT96 -> timeOf(NanoTime.fromBinary(cells.getInt96(column, 0))).toString();
        };
    }

    /** As {@link #text}, for an id or a time: 17.00 is 17, bytes without a type are text, as older writers store it, and NaN is no value. */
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

    /** How Spark and Hive write timestamps by default. */
    private static Instant timeOf(NanoTime time) {
        return LocalDate.EPOCH
                .with(JulianFields.JULIAN_DAY, time.getJulianDay())
                .atStartOfDay(ZoneOffset.UTC)
                .toInstant()
                .plusNanos(time.getTimeOfDayNanos());
    }
}
