package dev.openrec.core.feature;

import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Text;
import org.jspecify.annotations.Nullable;

/** Something whose distinct values an entity counts. */
public enum Dimension {
    DAY,
    SCENE,
    /** An item's users; a user's or session's items. */
    COUNTERPART;

    /** The event's value for an entity of the given kind; null if it has none. */
    public @Nullable String valueIn(Event event, EntityKind kind) {
        return switch (this) {
            case DAY -> Long.toString(event.time() / EpochTime.SECONDS_PER_DAY);
            case SCENE -> Text.unlessBlank(event.scene());
            case COUNTERPART -> kind == EntityKind.ITEM ? event.userId() : event.itemId();
        };
    }
}
