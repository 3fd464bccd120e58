package dev.openrec.core;

import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recovers ids that have been through a floating-point column. pandas writes the id 17 as {@code 17.0} if its column
 * has a missing value, Spark writes 12345678 as {@code 1.2345678E7}, and R writes 100000 as {@code 1e+05}.
 */
public final class FloatFormattedIdParser {
    /** Text such as {@code 007}, {@code 1,000} or the hex digits {@code 12e3} does not match. */
    private static final Pattern AS_FLOAT = Pattern.compile(
            "-?((0|[1-9]\\d{0,40})(\\.0{1,40}|,0)|[1-9]([.,]\\d{1,40})?[eE]\\+\\d{1,2}|[1-9]\\.\\d{1,40}E\\d{1,2})");

    /** From 2^53 on, a double cannot tell a whole number from the next. */
    private static final BigDecimal FIRST_INEXACT = BigDecimal.valueOf(1L << 53);

    private FloatFormattedIdParser() {}

    /** Converts an id such as {@code 17.0} to {@code 17}. A rounded or non-numeric id is returned unchanged. */
    public static String normalize(String id) {
        BigDecimal number = numberIn(id);
        return number == null || isRounded(id) || number.stripTrailingZeros().scale() > 0
                ? id
                : number.toBigInteger().toString();
    }

    /** Whether the id is a float that may have lost digits. Spreadsheets round to as few as six. */
    public static boolean isRounded(String id) {
        BigDecimal number = numberIn(id);
        return number != null
                && (number.abs().compareTo(FIRST_INEXACT) >= 0 || (id.contains("E+") && number.scale() < 0));
    }

    private static @Nullable BigDecimal numberIn(String id) {
        // Most ids have none of these characters, so the slower pattern can be skipped.
        boolean possible = id.indexOf('.') >= 0 || id.indexOf(',') >= 0 || id.indexOf('+') >= 0;
        return possible && AS_FLOAT.matcher(id).matches() ? new BigDecimal(id.replace(',', '.')) : null;
    }
}
