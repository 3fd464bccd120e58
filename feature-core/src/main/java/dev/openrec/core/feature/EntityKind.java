package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The kinds of entity that have features. An event counts for its user, its item and, if it has one, its session. */
public enum EntityKind {
    USER,
    ITEM,
    SESSION;

    private final String label = name().toLowerCase(Locale.ROOT);

    public static EntityKind fromLabel(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT));
    }

    /** Returns the event's user, item or session id, or null if the event has none. */
    public @Nullable String idIn(Event event) {
        return switch (this) {
            case USER -> event.userId();
            case ITEM -> event.itemId();
            case SESSION -> event.sessionId();
        };
    }

    /** The name in snapshots and keys. */
    @Override
    public String toString() {
        return label;
    }
}
