package dev.openrec.core.message;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The character between a number's whole part and its fraction. It reads numbers such as {@code $1,234.50} or {@code 4,5}. */
public enum DecimalMark {
    POINT('.', "[+-]?(\\d*|[1-9]\\d{0,2}([,'’\\h]\\d{3})+)(\\.\\d+)?"),
    COMMA(',', "[+-]?(\\d*|[1-9]\\d{0,2}([.'’\\h]\\d{3})+)(,\\d+)?");

    private static final Pattern CURRENCY = Pattern.compile("(?<=^|^-)\\p{Sc}\\h?|\\h?\\p{Sc}$");
    private static final int LONGEST_NUMBER = 64;

    private final char mark;
    private final Pattern number;

    DecimalMark(char mark, String number) {
        this.mark = mark;
        this.number = Pattern.compile(number);
    }

    /** Returns the number without its currency sign and thousands separators, or null if this mark cannot read it. */
    public @Nullable String toPlainDecimal(String text) {
        String digits = withoutCurrency(text);
        if (digits.isEmpty() || !number.matcher(digits).matches()) {
            return null;
        }
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < digits.length(); i++) {
            char c = digits.charAt(i);
            if (c == mark) {
                plain.append('.');
            } else if (Character.isDigit(c) || c == '-' || c == '+') {
                plain.append(c);
            }
        }
        return plain.toString();
    }

    /** Returns the text as a plain decimal, or null if it is no number, or if the two marks read different numbers. */
    public static @Nullable String toPlainDecimalWithEither(String text) {
        String point = POINT.toPlainDecimal(text);
        String comma = COMMA.toPlainDecimal(text);
        return point == null ? comma : comma == null || comma.equals(point) ? point : null;
    }

    public static String withoutCurrency(String text) {
        return text.length() > LONGEST_NUMBER ? "" : CURRENCY.matcher(text).replaceFirst("");
    }
}
