package dev.openrec.history.table;

import dev.openrec.core.feature.Feature;
import java.io.Serializable;

/** One column that openrec fills. Its cells are Strings, Longs or Doubles to match the type, or null. */
public record TableColumn(String name, Type type) implements Serializable {
    public enum Type {
        TEXT,
        INTEGER,
        DOUBLE
    }

    public static TableColumn of(Feature feature) {
        return new TableColumn(feature.name(), feature instanceof Feature.Numeric ? Type.DOUBLE : Type.TEXT);
    }
}
