package dev.openrec.rebuild;

import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** An {@link Event} as a struct. Decimals are text, since no SQL type holds them all exactly. */
final class EventColumns {
    static final String TIME = "time";

    static final StructType SCHEMA = new StructType()
            .add("userId", DataTypes.StringType)
            .add("itemId", DataTypes.StringType)
            .add("sessionId", DataTypes.StringType)
            .add("scene", DataTypes.StringType)
            .add("type", DataTypes.StringType)
            .add(TIME, DataTypes.LongType)
            .add("value", DataTypes.StringType)
            .add("price", DataTypes.StringType)
            .add("category", DataTypes.StringType)
            .add("subcategory", DataTypes.StringType)
            .add("disliked", DataTypes.createArrayType(DataTypes.StringType));

    private EventColumns() {}

    static Row toRow(Event event) {
        return RowFactory.create(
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
                event.disliked().isEmpty() ? null : event.disliked().toArray(String[]::new));
    }

    static Event fromRow(Row row) {
        return new Event(
                row.getString(0),
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getLong(5),
                new BigDecimal(row.getString(6)),
                row.isNullAt(7) ? null : new BigDecimal(row.getString(7)),
                row.getString(8),
                row.getString(9),
                row.isNullAt(10) ? List.of() : row.getList(10));
    }
}
