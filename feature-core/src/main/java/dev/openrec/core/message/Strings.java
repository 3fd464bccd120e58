package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** String helpers for the text in messages: blank checks, UTF-8 handling and quoting. */
public final class Strings {
    /** The limit on ids and names, which become part of keys and of entity state. It is enough for a URL. */
    static final int MAX_NAME_BYTES = 2048;

    private static final int CODE_POINTS_KEPT = 256;

    private static final int LONGEST_QUOTE = 60;
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069]");

    private Strings() {}

    /** Whether the text is null, or empty after {@link String#trim}. */
    public static boolean isBlank(@Nullable String text) {
        return text == null || text.trim().isEmpty();
    }

    public static @Nullable String unlessBlank(@Nullable String text) {
        return isBlank(text) ? null : text;
    }

    /**
     * Returns the text as it would read back from UTF-8, where an unpaired surrogate becomes "?". A JSON escape can
     * produce such a surrogate, and comparisons must give the same result before and after storage.
     */
    public static String asStored(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return new String(text.getBytes(UTF_8), UTF_8);
            }
        }
        return text;
    }

    /**
     * Returns a field that is never a reason to reject a message, or null if it is blank. A text beyond the limit on
     * names is replaced by its start and its hash, so that different texts stay different.
     */
    public static @Nullable String asName(@Nullable String text) {
        if (text == null || text.getBytes(UTF_8).length <= MAX_NAME_BYTES) {
            return unlessBlank(text);
        }
        return isBlank(text)
                ? null
                : text.substring(0, text.offsetByCodePoints(0, CODE_POINTS_KEPT)) + "..."
                        + Digests.sha256Of(text.getBytes(UTF_8));
    }

    /** Quotes a user's value for a message, shortened if it is long. */
    public static String quote(String text) {
        return '"' + shorten(text) + '"';
    }

    /** Cuts a long text short for a message. */
    public static String shorten(String text) {
        return text.length() <= LONGEST_QUOTE ? text : text.substring(0, LONGEST_QUOTE) + "...";
    }

    /** Escapes control characters, so that a user's text cannot forge a log line or control a terminal. */
    public static String escapeControls(String text) {
        return CONTROLS.matcher(text)
                .replaceAll(match ->
                        "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
    }

    /** Decodes UTF-8, refusing malformed bytes where {@code new String} would replace them. */
    public static String decode(byte[] bytes) throws RejectionException {
        String lenient = new String(bytes, UTF_8);
        try {
            // The strict decoder is slower, so use it only if U+FFFD suggests that the input may be malformed.
            return lenient.indexOf('\uFFFD') < 0
                    ? lenient
                    : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new RejectionException(RejectionException.Reason.NOT_UTF8, "not UTF-8 text; save the file as UTF-8");
        }
    }

    /** Returns the bytes as text, or in Base64 if they are not UTF-8. */
    public static String decodeOrBase64(byte[] bytes) {
        try {
            return decode(bytes);
        } catch (RejectionException notText) {
            return Base64.getEncoder().encodeToString(bytes);
        }
    }
}
