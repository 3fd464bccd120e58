package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Defines a custom kind of entity by one or two event fields. An event that lacks one of them names no such entity.
 *
 * <p>An id of two fields is their values joined by a colon. A colon or a backslash in the first value gets a backslash
 * before it, so that different pairs have different ids.
 *
 * @param filters an event must pass one of these to name the entity
 */
public record CustomEntity(EntityKind kind, List<FeatureField> fields, List<EventFilter> filters)
        implements Serializable {
    /** Returns an entity that every event with these fields names. */
    public static CustomEntity of(EntityKind kind, List<FeatureField> fields) {
        return new CustomEntity(kind, fields, List.of(EventFilter.ALL));
    }

    /**
     * Returns the entity for these features. Only an event that passes a filter of one of them names an entity of two
     * fields. Otherwise every pair that was merely shown would get a snapshot of zeros, and such pairs are most of all keys.
     */
    public CustomEntity withFeatures(List<OperatorFormula> formulas) {
        return fields.size() == 1
                ? this
                : new CustomEntity(
                        kind,
                        fields,
                        EventFilter.usedBy(formulas.stream().flatMap(formula -> formula.aggregations().stream())));
    }

    /** Returns null if the event names no entity of this kind. */
    @Nullable
    String idIn(Event event) {
        return EventFilter.anyMatches(filters, event) ? idFrom(field -> field.textIn(event)) : null;
    }

    /** Returns the fields that decide which entity an event names. */
    public Stream<FeatureField> decidingFields() {
        return Stream.concat(fields.stream(), filters.stream().flatMap(EventFilter::fields));
    }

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
        return kind + ": " + fields.stream().map(FeatureField::label).toList() + " " + filters;
    }
}
