package dev.openrec.core.message;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/** Parses and formats decimal numbers. Parsed numbers are limited in size, so that no input makes arithmetic slow. */
public final class DecimalText {
    private static final int LONGEST_EXACT_TEXT = 64;
    private static final int DIGITS_IN_A_LONG = 18;
    private static final BigDecimal LARGEST_AMOUNT = BigDecimal.TEN.pow(18);

    private DecimalText() {}

    /** Returns the number, or null if the text is not a number within the range of a double. */
    public static @Nullable BigDecimal parse(@Nullable String text) {
        if (text == null) {
            return null;
        }
        String trimmed = text.trim();
        boolean plain = trimmed.length() <= LONGEST_EXACT_TEXT;
        for (int i = 0; i < trimmed.length(); i++) {
            char c = trimmed.charAt(i);
            if (c == 'e' || c == 'E') {
                plain = false;
            } else if ((c < '0' || c > '9') && c != '.' && c != '-' && c != '+') {
                return null;
            }
        }
        try {
            return plain ? new BigDecimal(trimmed) : withinDoubleRange(trimmed);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** Parses an event's value or price. Returns null unless the text is a number of magnitude at most 10^18. */
    public static @Nullable BigDecimal amount(@Nullable String text) {
        BigDecimal number = parse(text);
        return number == null || number.abs().compareTo(LARGEST_AMOUNT) > 0 ? null : number;
    }

    /** Parses a whole number written as {@code 100}, {@code 100.0} or {@code 1e2}. Returns null for any other text. */
    public static @Nullable Long whole(@Nullable String text) {
        if (isShortDigits(text)) {
            return Long.valueOf(text);
        }
        BigDecimal number = parse(text);
        try {
            return number == null ? null : number.longValueExact();
        } catch (ArithmeticException e) {
            return null;
        }
    }

    /** Whether the text consists only of digits, and is short enough to fit in a long. */
    static boolean isShortDigits(@Nullable String text) {
        if (text == null || text.isEmpty() || text.length() > DIGITS_IN_A_LONG) {
            return false;
        }
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    /** Formats a double with the fewest digits that parse back to it, without an exponent. */
    public static String plain(double number) {
        if (number == (int) number) {
            return Integer.toString((int) number);
        }
        return plain(new BigDecimal(NumberOutput.toString(number, true)));
    }

    /** Formats a number without an exponent or trailing zeros. */
    public static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }

    private static @Nullable BigDecimal withinDoubleRange(String text) {
        double nearest = Double.parseDouble(text);
        if (Double.isInfinite(nearest)) {
            return null;
        }
        if (nearest == 0) {
            return BigDecimal.ZERO;
        }
        return text.length() <= LONGEST_EXACT_TEXT
                ? new BigDecimal(text)
                : new BigDecimal(nearest, MathContext.DECIMAL128);
    }
}
