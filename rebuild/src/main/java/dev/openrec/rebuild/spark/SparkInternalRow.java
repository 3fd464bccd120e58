package dev.openrec.rebuild.spark;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A row in Spark's internal format, which saves the conversion of every field that Spark's public {@code Row} needs.
 * Spark may reuse a row that it has handed out as soon as the next one is requested.
 */
public final class SparkInternalRow {
    final InternalRow internal;

    SparkInternalRow(InternalRow internal) {
        this.internal = internal;
    }

    /**
     * Makes a row, and takes ownership of the array. A value is a boxed primitive, a string, a byte array or null.
     */
    public static SparkInternalRow of(@Nullable Object... values) {
        Arrays.setAll(values, i -> toInternal(values[i]));
        return new SparkInternalRow(new GenericInternalRow(values));
    }

    public long getLong(int column) {
        return internal.getLong(column);
    }

    public byte[] getBinary(int column) {
        return internal.getBinary(column);
    }

    public String getString(int column) {
        return internal.getString(column);
    }

    private static @Nullable Object toInternal(@Nullable Object value) {
        if (value instanceof String text) {
            return UTF8String.fromString(text);
        } else if (value instanceof Map<?, ?> map) {
            return new ArrayBasedMapData(toInternalArray(map.keySet()), toInternalArray(map.values()));
        }
        return value instanceof List<?> list ? toInternalArray(list) : value;
    }

    private static GenericArrayData toInternalArray(Collection<?> elements) {
        return new GenericArrayData(
                elements.stream().map(SparkInternalRow::toInternal).toArray());
    }
}
