package dev.openrec.ingest.sql;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.TimestampParser;
import dev.openrec.ingest.field.BooleanText;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.TimeCellParser;
import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Reads the text of fields as the rest of openrec does. The code that Calcite generates calls these methods. */
public final class TextConversions {
    private TextConversions() {}

    /** Blank text and the words for a missing value are null. */
    public static @Nullable BigDecimal toNumber(@Nullable String text) {
        BigDecimal number = DecimalText.parse(text);
        if (number == null && text != null && !isMissing(text)) {
            throw new IllegalArgumentException(Strings.quote(text) + " is not a number");
        }
        return number;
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

    /** Orders two texts as times if either is a spelled time, as numbers if either is a number, and otherwise as text. */
    public static @Nullable Integer compare(@Nullable String first, @Nullable String second) {
        if (first == null || second == null || first.isBlank() || second.isBlank()) {
            return null;
        }
        if (TimeCellParser.isSpelledTime(first) || TimeCellParser.isSpelledTime(second)) {
            return toTime(first).compareTo(toTime(second));
        }
        if (DecimalText.parse(first) == null && DecimalText.parse(second) == null) {
            return first.compareTo(second);
        }
        BigDecimal left = toNumber(first);
        BigDecimal right = toNumber(second);
        return left == null || right == null ? null : left.compareTo(right);
    }

    private static Instant toTime(String text) {
        try {
            if (TimestampParser.mayBeDateAndHour(text)) {
                throw TimestampParser.dateOrEpoch(text);
            }
            return TimestampParser.parse(text.strip(), null);
        } catch (RejectionException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static boolean isMissing(String text) {
        return text.isBlank() || IdCellParser.DEFAULT.nullWords().contains(text);
    }
}
