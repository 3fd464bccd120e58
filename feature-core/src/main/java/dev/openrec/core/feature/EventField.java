package dev.openrec.core.feature;

import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Strings;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An event field that a feature definition can read. */
public enum EventField {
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

    /** Returns the field as text, or null if it is missing or blank. Equal numbers give equal text. */
    @Nullable
    String textIn(Event event) {
        return switch (this) {
            case TIME -> Long.toString(event.time());
            case VALUE -> plain(event.value());
            case PRICE -> event.price() == null ? null : plain(event.price());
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

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toString();
    }
}
