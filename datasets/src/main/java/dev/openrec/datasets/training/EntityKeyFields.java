package dev.openrec.datasets.training;

import dev.openrec.core.FloatFormattedIdParser;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CustomEntity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.FeatureField;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.ingest.delimited.EventColumnFinder;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The event fields that identify one kind of entity, which a label must have columns for. History may spell a value as
 * 17.0 where a label spells it as 17, so the values are normalized on both sides.
 *
 * @param labelFields the names of the fields in a column mapping
 */
record EntityKeyFields(CustomEntity definition, List<String> labelFields) implements Serializable {
    static EntityKeyFields of(EntityKind kind, Catalog catalog) {
        CustomEntity definition = catalog.projection()
                .definitionOf(kind)
                .orElseGet(() -> CustomEntity.of(
                        kind, List.of(EventField.valueOf(kind.name().toUpperCase(Locale.ROOT) + "_ID"))));
        return new EntityKeyFields(
                definition,
                definition.fields().stream().map(EntityKeyFields::labelFieldOf).toList());
    }

    @Nullable
    EntityRef namedBy(Event event) {
        return entityFrom(field -> field.textIn(event));
    }

    /** {@code cells} has the label's value for each of the {@link #labelFields} that it has. */
    @Nullable
    EntityRef namedBy(Map<String, String> cells, long epochSecond) {
        return entityFrom(field -> {
            String name = labelFields.get(definition.fields().indexOf(field));
            if (name.equals(LabelTimeAndEntities.TIME)) {
                return Long.toString(field == EventField.DAY ? epochSecond / EpochTime.SECONDS_PER_DAY : epochSecond);
            }
            return field.normalize(cells.get(name));
        });
    }

    private @Nullable EntityRef entityFrom(Function<FeatureField, @Nullable String> valueOf) {
        String id = definition.idFrom(field -> {
            String value = valueOf.apply(field);
            return value == null ? null : FloatFormattedIdParser.normalize(value);
        });
        return id == null ? null : new EntityRef(definition.kind(), id);
    }

    private static String labelFieldOf(FeatureField field) {
        return field == EventField.DAY ? LabelTimeAndEntities.TIME : EventColumnFinder.fieldNamed(field.label());
    }
}
