package dev.openrec.history.table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.schema.Type;

/** A user's own columns, which go through with whatever Parquet types they have. */
public final class PassThroughColumns {

    /** Pandas' notes allow for further columns. Spark's would hide ours, and Arrow ignores its own then. */
    private static final Set<String> METADATA_KEPT = Set.of("pandas");

    public static final PassThroughColumns NONE = new PassThroughColumns(List.of(), Map.of());

    private final List<Type> fields;
    private final Map<String, String> metadata;

    PassThroughColumns(List<Type> fields, Map<String, String> metadata) {
        this.fields = List.copyOf(fields);
        this.metadata = new HashMap<>(metadata);
        this.metadata.keySet().retainAll(METADATA_KEPT);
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

    List<Type> fields() {
        return fields;
    }

    Map<String, String> metadata() {
        return metadata;
    }
}
