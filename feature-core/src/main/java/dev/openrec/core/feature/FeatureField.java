package dev.openrec.core.feature;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Strings;
import java.io.Serializable;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A field of an event that a feature can read. */
public interface FeatureField extends Serializable {
    /** Returns the name in a file of custom features. */
    String label();

    /** Returns the field as text, or null if it is missing or blank. */
    @Nullable
    String textIn(Event event);

    /** Whether every value of the field is a number. */
    boolean isNumber();

    /** Whether some values of the field may be numbers. */
    default boolean mayBeNumber() {
        return isNumber();
    }

    /** Returns what {@link #textIn} gives for an event whose field is written like this. Equal numbers give equal text. */
    default @Nullable String normalize(@Nullable String written) {
        if (!isNumber()) {
            return Strings.asName(written);
        }
        BigDecimal number = DecimalText.amount(written);
        return number == null ? null : DecimalText.plain(number);
    }
}
