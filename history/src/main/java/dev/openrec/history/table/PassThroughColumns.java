package dev.openrec.history.table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.schema.Type;

/** A user's own columns, which are copied to the output with their Parquet types. {@code metadata} is the footer's. */
public record PassThroughColumns(List<Type> fields, Map<String, String> metadata) {
    /** Only pandas' metadata allows added columns. Spark's would hide them, and Arrow would ignore its own. */
    private static final Set<String> METADATA_KEPT = Set.of("pandas");

    public static final PassThroughColumns NONE = new PassThroughColumns(List.of(), Map.of());

    public PassThroughColumns {
        fields = List.copyOf(fields);
        metadata = new HashMap<>(metadata);
        metadata.keySet().retainAll(METADATA_KEPT);
    }

    public List<String> names() {
        return fields.stream().map(Type::getName).toList();
    }

    /** Whether the column has one plain value in each row, unlike a list, a map or a struct. */
    public boolean isFlat(int column) {
        return fields.get(column).isPrimitive() && !fields.get(column).isRepetition(Type.Repetition.REPEATED);
    }

    public PassThroughColumns first(int count) {
        return new PassThroughColumns(fields.subList(0, count), metadata);
    }
}
