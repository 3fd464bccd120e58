package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.RejectionException.Reason;

/** What an id or a name must meet, since it becomes part of keys and stays in its entities' state. */
final class IdentifierLimits {
    /** Enough for a URL. */
    static final int MAX_BYTES = 2048;

    /** An event's type is repeated in each bucket of a snapshot. */
    static final int MAX_TYPE_BYTES = 256;

    private static final int MAX_BYTES_PER_CHAR = 3;

    private IdentifierLimits() {}

    /** {@code text} is as the message spells it, and not yet {@linkplain Strings#asStored as it is stored}. */
    static void check(String field, String text, int maxBytes) throws RejectionException {
        if (text.length() > maxBytes / MAX_BYTES_PER_CHAR && text.getBytes(UTF_8).length > maxBytes) {
            throw new RejectionException(
                    Reason.TOO_LARGE,
                    field + " " + Strings.quote(text) + " is longer than the limit of " + maxBytes + " bytes");
        }
        String stored = Strings.asStored(text);
        if (!stored.equals(text)) {
            throw new RejectionException(
                    Reason.NOT_UTF8,
                    field + " " + Strings.quote(stored) + " has half of a surrogate pair, which UTF-8 cannot store");
        }
    }
}
