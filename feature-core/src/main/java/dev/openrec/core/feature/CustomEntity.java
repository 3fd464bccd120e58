package dev.openrec.core.feature;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Defines a custom kind of entity by one or two event fields. An event that lacks one of them names no such entity.
 *
 * <p>An id of two fields is their values joined by a colon. A colon or a backslash in the first value gets a backslash
 * before it, so that different pairs have different ids.
 */
public record CustomEntity(EntityKind kind, List<FeatureField> fields) implements Serializable {
    /** Joins one or two values to an id. */
    public static String idOf(List<String> values) {
        return values.size() == 1
                ? values.get(0)
                : values.get(0).replace("\\", "\\\\").replace(":", "\\:") + ":" + values.get(1);
    }

    /** Returns null if {@code valueOf} does for one of the fields. */
    public @Nullable String idFrom(Function<FeatureField, @Nullable String> valueOf) {
        List<String> values = new ArrayList<>(fields.size());
        for (FeatureField field : fields) {
            String value = valueOf.apply(field);
            if (value == null) {
                return null;
            }
            values.add(value);
        }
        return idOf(values);
    }

    @Override
    public String toString() {
        return kind + ": " + fields.stream().map(FeatureField::label).toList();
    }
}
