package dev.openrec.rebuild.resolve;

import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** An {@link Event} as a struct. Decimals are text, since no SQL type holds them all exactly. */
public final class EventStructCodec {

    static final StructType SCHEMA = new StructType()
            .add("userId", DataTypes.StringType)
            .add("itemId", DataTypes.StringType)
            .add("sessionId", DataTypes.StringType)
            .add("scene", DataTypes.StringType)
            .add("type", DataTypes.StringType)
            .add("time", DataTypes.LongType)
            .add("value", DataTypes.StringType)
            .add("price", DataTypes.StringType)
            .add("category", DataTypes.StringType)
            .add("subcategory", DataTypes.StringType)
            .add("disliked", DataTypes.createArrayType(DataTypes.StringType));

    private EventStructCodec() {}

    private static final int FIELDS = SCHEMA.size();

    static InternalRow toRow(Event event) {
        return new GenericInternalRow(new @Nullable Object[] {
            text(event.userId()),
            text(event.itemId()),
            text(event.sessionId()),
            text(event.scene()),
            text(event.action()),
            event.time(),
            text(event.value()),
            text(event.price()),
            text(event.category()),
            text(event.subcategory()),
            event.disliked().isEmpty()
                    ? null
                    : new GenericArrayData(event.disliked().stream()
                            .map(UTF8String::fromString)
                            .toArray())
        });
    }

    public static Event from(InternalRow outer, int column) {
        InternalRow row = outer.getStruct(column, FIELDS);
        return new Event(
                textAt(row, 0),
                textAt(row, 1),
                textAt(row, 2),
                textAt(row, 3),
                textAt(row, 4),
                row.getLong(5),
                new BigDecimal(row.getString(6)),
                row.isNullAt(7) ? null : new BigDecimal(row.getString(7)),
                textAt(row, 8),
                textAt(row, 9),
                row.isNullAt(10) ? List.of() : texts(row.getArray(10)));
    }

    static @Nullable UTF8String text(@Nullable Object value) {
        return value == null ? null : UTF8String.fromString(value.toString());
    }

    public static @Nullable String textAt(InternalRow row, int column) {
        return row.isNullAt(column) ? null : row.getString(column);
    }

    private static List<String> texts(ArrayData array) {
        return IntStream.range(0, array.numElements())
                .mapToObj(i -> array.getUTF8String(i).toString())
                .toList();
    }
}
