package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import org.jspecify.annotations.Nullable;

/** An event attribute whose distinct values are counted for every entity. */
public enum DistinctCountDimension {
    DAY,
    SCENE,
    /** The other side of an event: the user for an item, and the item for a user or session. */
    COUNTERPART;

    /** The event's value for an entity of the given kind; null if it has none. */
    public @Nullable String valueIn(Event event, EntityKind kind) {
        return fieldFor(kind).textIn(event);
    }

    public EventField fieldFor(EntityKind kind) {
        return switch (this) {
            case DAY -> EventField.DAY;
            case SCENE -> EventField.SCENE;
            case COUNTERPART -> kind.equals(EntityKind.ITEM) ? EventField.USER_ID : EventField.ITEM_ID;
        };
    }
}
