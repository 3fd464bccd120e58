package dev.openrec.rebuild.spark;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A row in Spark's internal format, which saves the conversion of every field that Spark's public {@code Row} needs.
 * Spark may reuse a row that it has handed out as soon as the next one is requested; {@link #copy} a row to keep it.
 */
public final class SparkInternalRow {
    final InternalRow internal;

    SparkInternalRow(InternalRow internal) {
        this.internal = internal;
    }

    /**
     * Makes a row, and takes ownership of the array. A value is a boxed primitive, a string, a byte array, a list of
     * strings, a row (for a struct) or null.
     */
    public static SparkInternalRow of(@Nullable Object... values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = toInternal(values[i]);
        }
        return new SparkInternalRow(new GenericInternalRow(values));
    }

    public boolean isNull(int column) {
        return internal.isNullAt(column);
    }

    public boolean getBoolean(int column) {
        return internal.getBoolean(column);
    }

    public long getLong(int column) {
        return internal.getLong(column);
    }

    public double getDouble(int column) {
        return internal.getDouble(column);
    }

    public byte[] getBinary(int column) {
        return internal.getBinary(column);
    }

    public String getString(int column) {
        return internal.getString(column);
    }

    public @Nullable String getStringOrNull(int column) {
        return isNull(column) ? null : getString(column);
    }

    public List<String> getStrings(int column) {
        ArrayData array = internal.getArray(column);
        return IntStream.range(0, array.numElements())
                .mapToObj(i -> array.getUTF8String(i).toString())
                .toList();
    }

    public SparkInternalRow getStruct(int column, int fields) {
        return new SparkInternalRow(internal.getStruct(column, fields));
    }

    /** Compares a string column of two rows without decoding it. */
    public boolean hasSameString(SparkInternalRow other, int column) {
        return internal.getUTF8String(column).equals(other.internal.getUTF8String(column));
    }

    public void setBoolean(int column, boolean value) {
        internal.setBoolean(column, value);
    }

    public SparkInternalRow copy() {
        return new SparkInternalRow(internal.copy());
    }

    private static @Nullable Object toInternal(@Nullable Object value) {
        if (value instanceof String text) {
            return UTF8String.fromString(text);
        } else if (value instanceof SparkInternalRow struct) {
            return struct.internal;
        } else if (value instanceof List<?> list) {
            return new GenericArrayData(
                    list.stream().map(SparkInternalRow::toInternal).toArray());
        }
        return value;
    }
}
