package dev.openrec.history.table;

import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.ValueType;
import java.io.Serializable;

/** One column that openrec fills. */
public record TableColumn(String name, ValueType type) implements Serializable {
    public static TableColumn of(Feature feature) {
        return new TableColumn(feature.name(), feature.type());
    }
}
