package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Strings;
import dev.openrec.core.snapshot.FeatureValueJson;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.table.SnapshotExportColumn;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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
        FLOAT,
        TEXT_LIST,
        DOUBLE_LIST,
        DOUBLE_MAP;

        static Type of(ValueType type) {
            return switch (type) {
                case TEXT -> STRING;
                case INTEGER -> LONG;
                case DOUBLE -> DOUBLE;
                case TEXT_LIST -> TEXT_LIST;
                case DOUBLE_LIST -> DOUBLE_LIST;
                case DOUBLE_MAP -> DOUBLE_MAP;
            };
        }

        boolean isNested() {
            return this == TEXT_LIST || this == DOUBLE_LIST || this == DOUBLE_MAP;
        }

        /** Returns the type's name in Spark SQL. */
        @Override
        public String toString() {
            return isNested() ? ValueType.valueOf(name()).sqlName() : name().toLowerCase(Locale.ROOT);
        }
    }

    boolean isKey() {
        return source.column().equals(SnapshotExportColumn.ENTITY_ID);
    }

    /** Returns this column's value in a snapshot, converted to the column's type. Only a custom feature may be null. */
    @Nullable
    Object valueIn(SnapshotForDisplay snapshot) {
        Object value = source.reader().from(snapshot);
        if (value == null
                && snapshot.customFeatures().containsKey(source.column().name())) {
            return null;
        }
        if (value == null || (isKey() && Strings.isBlank(value.toString()))) {
            throw invalidValue(snapshot, "is missing");
        }
        if (value instanceof Double number && !Double.isFinite(number)) {
            throw invalidValue(snapshot, "is " + number + ", which is not finite");
        }
        if (type == Type.DOUBLE && value instanceof Double) {
            return value;
        }
        if (value instanceof List<?> || value instanceof Map<?, ?>) {
            return type == Type.STRING ? FeatureValueJson.of(value) : value;
        }
        String text = value instanceof Double number ? DecimalText.plain(number) : value.toString();
        try {
            return switch (type) {
                case STRING, TEXT_LIST, DOUBLE_LIST, DOUBLE_MAP -> text;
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
