package dev.openrec.ingest.sql;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.field.BooleanText;
import dev.openrec.ingest.field.TimeCellParser;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Reads the text of fields as the rest of openrec does. The code that Calcite generates calls these methods. It passes the
 * {@link TextConventions} as an {@code Object}, since SQL has no type for them.
 */
public final class TextConversions {

    private TextConversions() {}

    /** Blank text and the words for a missing value are null. */
    public static @Nullable BigDecimal toNumber(@Nullable String text, Object context) {
        TextConventions conventions = (TextConventions) context;
        if (text == null || text.isBlank() || conventions.nullWords().contains(text)) {
            return null;
        }
        BigDecimal number = parseNumber(text, conventions);
        if (number == null) {
            throw new IllegalArgumentException(Strings.quote(text) + " is not a number");
        }
        return number;
    }

    /** Returns the result of a text function unchanged. */
    public static @Nullable String noteComputed(@Nullable String text, Object context) {
        if (text != null) {
            ((TextConventions) context).addComputed(text);
        }
        return text;
    }

    public static @Nullable String toText(@Nullable BigDecimal number) {
        return number == null ? null : DecimalText.plain(number);
    }

    public static @Nullable Boolean toBoolean(@Nullable String text) {
        try {
            return text == null ? null : BooleanText.require(text);
        } catch (RejectionException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Orders two texts as times if either is a spelled time or both have the pattern, as numbers if either is a number, and otherwise as text. */
    public static @Nullable Integer compare(@Nullable String first, @Nullable String second, Object context) {
        if (first == null || second == null || first.isBlank() || second.isBlank()) {
            return null;
        }
        TextConventions conventions = (TextConventions) context;
        TimeCellParser times = conventions.times();
        if (TimeCellParser.isSpelledTime(first)
                || TimeCellParser.isSpelledTime(second)
                || (times.fitsPattern(first) && times.fitsPattern(second))) {
            if (conventions.nullWords().contains(first)
                    || conventions.nullWords().contains(second)) {
                return null;
            }
            try {
                return times.readOperand(first).compareTo(times.readOperand(second));
            } catch (RejectionException e) {
                throw new IllegalArgumentException(e);
            }
        }
        if (parseNumber(first, conventions) == null && parseNumber(second, conventions) == null) {
            return first.compareTo(second);
        }
        BigDecimal left = toNumber(first, conventions);
        BigDecimal right = toNumber(second, conventions);
        return left == null || right == null ? null : left.compareTo(right);
    }

    private static @Nullable BigDecimal parseNumber(String text, TextConventions conventions) {
        try {
            return DecimalText.parse(conventions.toPlainDecimal(text));
        } catch (RejectionException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
