package dev.openrec.core.feature;

import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a catalog's custom features need of each event message: further fields, and the ids of custom entities. Every
 * message passes through it before its event is stored or counted. Stored events are valid only for one projection.
 *
 * @param identityFilters an event gets its {@linkplain ProjectedField#IDENTITY identity} only if it passes one of these
 *     filters, since an identity is long and does not compress
 */
public record EventProjection(
        List<ProjectedField> fields, List<CustomEntity> entities, List<EventFilter> identityFilters)
        implements Serializable {
    public static final EventProjection NONE = new EventProjection(List.of(), List.of(), List.of());

    /** Returns the message with these fields and ids in its event. A user or an item is returned as it is. */
    public Message apply(Message message) {
        if (isEmpty() || !(message.mutation() instanceof Mutation.OfEvent mutation)) {
            return message;
        }
        List<String> values = new ArrayList<>(fields.size());
        fields.forEach(field -> values.add(field.isIdentity() ? "" : field.readFrom(message)));
        Event withValues = mutation.event().withCustom(new CustomEventFields(values, List.of()));
        List<Map.Entry<String, String>> ids = new ArrayList<>(entities.size());
        for (CustomEntity entity : entities) {
            String id = entity.idIn(withValues);
            if (id != null) {
                ids.add(Map.entry(entity.kind().name(), id));
            }
        }
        // The identity is read last, because its filters may read the other fields.
        for (ProjectedField field : fields) {
            if (field.isIdentity() && EventFilter.anyMatches(identityFilters, withValues)) {
                values.set(field.index(), field.readFrom(message));
            }
        }
        return message.withCustom(new CustomEventFields(values, ids));
    }

    /** Returns empty for a built-in kind. */
    public Optional<CustomEntity> definitionOf(EntityKind kind) {
        return entities.stream().filter(entity -> entity.kind().equals(kind)).findFirst();
    }

    /** Returns a text that is equal for equal projections, and is empty for {@link #NONE}. It is stored with the events. */
    public String layout() {
        return isEmpty()
                ? ""
                : fields.stream().map(ProjectedField::label).toList() + " " + entities + " " + identityFilters;
    }

    private boolean isEmpty() {
        return fields.isEmpty() && entities.isEmpty();
    }
}
