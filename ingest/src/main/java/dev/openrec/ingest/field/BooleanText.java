package dev.openrec.ingest.field;

import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the usual spellings of true and false. */
public final class BooleanText {
    private BooleanText() {}

    /** Returns null for any other text. */
    public static @Nullable Boolean parse(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "1" -> true;
            case "false", "f", "no", "0" -> false;
            default -> null;
        };
    }

    /** Returns null for blank text, and rejects any other text that is not true or false. */
    public static @Nullable Boolean require(String text) throws RejectionException {
        Boolean truth = parse(text);
        if (truth == null && !text.isBlank()) {
            throw new RejectionException(
                    RejectionException.Reason.BAD_VALUE, Strings.quote(text) + " is not true or false");
        }
        return truth;
    }
}
