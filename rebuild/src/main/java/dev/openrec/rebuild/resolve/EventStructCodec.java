package dev.openrec.rebuild.resolve;

import dev.openrec.core.message.Event;
import dev.openrec.rebuild.spark.SparkInternalRow;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Converts between an {@link Event} and a Spark struct. Decimals are text, since no SQL type holds them all exactly.
 */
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

    private static final int FIELDS = SCHEMA.size();

    private EventStructCodec() {}

    static SparkInternalRow toRow(Event event) {
        return SparkInternalRow.of(
                event.userId(),
                event.itemId(),
                event.sessionId(),
                event.scene(),
                event.action(),
                event.time(),
                event.value().toString(),
                Objects.toString(event.price(), null),
                event.category(),
                event.subcategory(),
                event.disliked().isEmpty() ? null : event.disliked());
    }

    public static Event from(SparkInternalRow outer, int column) {
        SparkInternalRow row = outer.getStruct(column, FIELDS);
        return new Event(
                row.getStringOrNull(0),
                row.getStringOrNull(1),
                row.getStringOrNull(2),
                row.getStringOrNull(3),
                row.getStringOrNull(4),
                row.getLong(5),
                new BigDecimal(row.getString(6)),
                row.isNull(7) ? null : new BigDecimal(row.getString(7)),
                row.getStringOrNull(8),
                row.getStringOrNull(9),
                row.isNull(10) ? List.of() : row.getStrings(10));
    }
}
