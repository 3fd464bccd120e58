package dev.openrec.ingest.delimited;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.delimited.RowImportOptions.DecimalMark;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts numbers such as {@code 4,5} or {@code $1,234.50} to plain decimals, and rejects ambiguous ones. */
final class NumberCellParser {
    private static final Pattern CURRENCY = Pattern.compile("(?<=^|^-)\\p{Sc}\\h?|\\h?\\p{Sc}$");
    private static final Pattern WITH_POINT = Pattern.compile("[+-]?(\\d*|[1-9]\\d{0,2}([,'’\\h]\\d{3})+)(\\.\\d+)?");
    private static final Pattern WITH_COMMA = Pattern.compile("[+-]?(\\d*|[1-9]\\d{0,2}([.'’\\h]\\d{3})+)(,\\d+)?");
    private static final int LONGEST_NUMBER = 64;

    private final @Nullable DecimalMark declared;
    private final boolean semicolons;
    private @Nullable String readAsPoint;
    private final Set<DecimalMark> seen = EnumSet.noneOf(DecimalMark.class);

    NumberCellParser(@Nullable DecimalMark declared, String separator) {
        this.declared = declared;
        this.semicolons = separator.equals(";");
    }

    /** Remembers the file's decimal mark, if this cell can be read with only one of the two. */
    void learnFrom(String cell) {
        String digits = withoutCurrency(cell);
        learn(cell, read(digits, DecimalMark.POINT), read(digits, DecimalMark.COMMA));
    }

    /** Returns the cell unchanged if it is not a number. */
    String toPlainDecimal(String cell) throws RejectionException {
        String digits = withoutCurrency(cell);
        String point = read(digits, DecimalMark.POINT);
        String comma = read(digits, DecimalMark.COMMA);
        learn(cell, point, comma);
        if (point == null || comma == null || point.equals(comma)) {
            return requireNonNullElse(point, requireNonNullElse(comma, cell));
        }
        if (declared != null) {
            return declared == DecimalMark.POINT ? point : comma;
        }
        // Spreadsheets separate by semicolons in locales with a decimal comma, where 1.234 may mean 1234.
        if (point.equals(digits) && !seen.contains(DecimalMark.COMMA) && (!semicolons || !seen.isEmpty())) {
            readAsPoint = cell;
            return point;
        }
        throw new RejectionException(
                Reason.AMBIGUOUS_NUMBER,
                Strings.quote(cell) + " could be " + point + " or " + comma + "; say which with "
                        + OptionNameInMessage.DECIMAL + " point or " + OptionNameInMessage.DECIMAL + " comma");
    }

    /** Whether the cell is a number with either decimal mark. */
    static boolean isNumber(String cell) {
        String digits = withoutCurrency(cell);
        return read(digits, DecimalMark.POINT) != null || read(digits, DecimalMark.COMMA) != null;
    }

    private void learn(String cell, @Nullable String point, @Nullable String comma) {
        if ((point == null) != (comma == null)) {
            seen.add(point != null ? DecimalMark.POINT : DecimalMark.COMMA);
        }
        if (readAsPoint != null && seen.equals(EnumSet.of(DecimalMark.COMMA))) {
            throw new OpenrecException("Nothing was imported: " + Strings.quote(cell)
                    + " has a decimal comma, so the earlier " + Strings.quote(readAsPoint) + " is ambiguous. Add "
                    + OptionNameInMessage.DECIMAL + " point or " + OptionNameInMessage.DECIMAL + " comma.");
        }
    }

    private static String withoutCurrency(String cell) {
        return cell.length() > LONGEST_NUMBER ? "" : CURRENCY.matcher(cell).replaceFirst("");
    }

    private static @Nullable String read(String digits, DecimalMark mark) {
        boolean point = mark == DecimalMark.POINT;
        if (digits.isEmpty()
                || !(point ? WITH_POINT : WITH_COMMA).matcher(digits).matches()) {
            return null;
        }
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < digits.length(); i++) {
            char c = digits.charAt(i);
            if (c == (point ? '.' : ',')) {
                plain.append('.');
            } else if (Character.isDigit(c) || c == '-' || c == '+') {
                plain.append(c);
            }
        }
        return plain.toString();
    }
}
