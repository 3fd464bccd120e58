package dev.openrec.core.feature;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Strings;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The fields that every {@link Event} holds. */
public enum EventField implements FeatureField {
    TIME,
    VALUE,
    PRICE,
    /** The event's UTC day, as days since 1970. */
    DAY,
    USER_ID,
    ITEM_ID,
    SESSION_ID,
    SCENE,
    TYPE,
    CATEGORY,
    SUBCATEGORY;

    @Override
    public String label() {
        return toString().replace("_id", "");
    }

    @Override
    public boolean isNumber() {
        return this == TIME || this == VALUE || this == PRICE || this == DAY;
    }

    @Override
    public @Nullable String textIn(Event event) {
        return switch (this) {
            case TIME -> Long.toString(event.time());
            case VALUE -> DecimalText.plain(event.value());
            case PRICE -> event.price() == null ? null : DecimalText.plain(event.price());
            case DAY -> Long.toString(event.time() / EpochTime.SECONDS_PER_DAY);
            case USER_ID -> event.userId();
            case ITEM_ID -> event.itemId();
            case SESSION_ID -> event.sessionId();
            case SCENE -> Strings.unlessBlank(event.scene());
            case TYPE -> Strings.unlessBlank(event.action());
            case CATEGORY -> event.category();
            case SUBCATEGORY -> event.subcategory();
        };
    }

    /** The name in a catalog file. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
