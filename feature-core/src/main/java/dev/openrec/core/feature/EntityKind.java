package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What has a snapshot. An event counts for its user, its item and, if it names one, its session. */
public enum EntityKind {
    USER,
    ITEM,
    SESSION;

    private final String label = name().toLowerCase(Locale.ROOT);

    public static EntityKind fromLabel(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT));
    }

    /** The entity of this kind that the event names, if it names one. */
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
