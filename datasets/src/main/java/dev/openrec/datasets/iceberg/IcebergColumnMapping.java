package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Strings;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.table.SnapshotExportColumn;
import dev.openrec.history.table.TableColumn;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Locale;

/**
 * Maps a snapshot column to a column of an Iceberg table, with a name and a type. A conversion that would change a
 * value fails, except that a float column rounds.
 */
public record IcebergColumnMapping(String name, SnapshotExportColumn source, Type type) implements Serializable {
    public enum Type {
        STRING,
        LONG,
        INT,
        DOUBLE,
        FLOAT;

        static Type of(TableColumn.Type type) {
            return switch (type) {
                case TEXT -> STRING;
                case INTEGER -> LONG;
                case DOUBLE -> DOUBLE;
            };
        }

        /** Returns the type's name in Spark SQL. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    boolean isKey() {
        return source.column().equals(SnapshotExportColumn.ENTITY_ID);
    }

    /** Returns this column's value in a snapshot, converted to the column's type. */
    Object valueIn(SnapshotForDisplay snapshot) {
        Object value = source.reader().from(snapshot);
        if (value == null || (isKey() && Strings.isBlank(value.toString()))) {
            throw invalidValue(snapshot, "is missing");
        }
        if (value instanceof Double number && !Double.isFinite(number)) {
            throw invalidValue(snapshot, "is " + number + ", which is not finite");
        }
        if (type == Type.DOUBLE && value instanceof Double) {
            return value;
        }
        String text = value instanceof Double number ? DecimalText.plain(number) : value.toString();
        try {
            return switch (type) {
                case STRING -> text;
                case LONG -> Long.parseLong(text);
                case INT -> Integer.parseInt(text);
                case DOUBLE -> finite(new BigDecimal(text).doubleValue());
                case FLOAT -> (float) finite(new BigDecimal(text).floatValue());
            };
        } catch (NumberFormatException e) {
            throw invalidValue(snapshot, "is " + Strings.quote(text) + ", which no " + type + " can hold");
        }
    }

    /** Returns the mapping in the syntax in which users select columns. */
    @Override
    public String toString() {
        return name + "=" + source.column().name() + ":" + type;
    }

    private static double finite(double number) {
        if (!Double.isFinite(number)) {
            throw new NumberFormatException();
        }
        return number;
    }

    private OpenrecException invalidValue(SnapshotForDisplay snapshot, String why) {
        return new OpenrecException(
                IcebergExport.NOTHING_WRITTEN + ": " + source.column().name() + " of the " + snapshot.entityType() + " "
                        + Strings.quote(snapshot.entityId()) + " " + why + ".");
    }
}
