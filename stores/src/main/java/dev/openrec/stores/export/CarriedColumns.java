package dev.openrec.stores.export;

import java.util.List;
import org.apache.parquet.schema.Type;

/** A user's own columns, which go through with whatever Parquet types they have. */
public final class CarriedColumns {
    public static final CarriedColumns NONE = new CarriedColumns(List.of());

    private final List<Type> fields;

    CarriedColumns(List<Type> fields) {
        this.fields = List.copyOf(fields);
    }

    public List<String> names() {
        return fields.stream().map(Type::getName).toList();
    }

    /** Whether the column has one plain value in each row, unlike a list, a map or a struct. */
    public boolean isFlat(int column) {
        return fields.get(column).isPrimitive() && !fields.get(column).isRepetition(Type.Repetition.REPEATED);
    }

    public CarriedColumns first(int count) {
        return new CarriedColumns(fields.subList(0, count));
    }

    List<Type> fields() {
        return fields;
    }
}
