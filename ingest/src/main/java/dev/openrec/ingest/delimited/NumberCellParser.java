package dev.openrec.ingest.delimited;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.DecimalMark;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Converts numbers such as {@code 4,5} or {@code $1,234.50} to plain decimals, and rejects ambiguous ones. */
final class NumberCellParser {
    private final @Nullable DecimalMark declared;
    private final boolean semicolons;
    private @Nullable String readAsPoint;
    private final Set<DecimalMark> seen = EnumSet.noneOf(DecimalMark.class);

    NumberCellParser(@Nullable DecimalMark declared, String separator) {
        this.declared = declared;
        this.semicolons = separator.equals(";");
    }

    /** Returns a parser that has learned from a column's first cells. */
    static NumberCellParser forColumn(List<String> sample, RowImportOptions options, String separator) {
        NumberCellParser parser = new NumberCellParser(options.decimalMark(), separator);
        sample.forEach(parser::learnFrom);
        return parser;
    }

    static boolean areMostlyNumbers(List<String> sample, RowImportOptions options) {
        List<String> cells = sample.stream()
                .filter(cell -> !cell.isBlank() && !options.ids().nullWords().contains(cell))
                .toList();
        return 2 * cells.stream().filter(NumberCellParser::isNumber).count() >= cells.size();
    }

    /** Remembers the file's decimal mark, if this cell can be read with only one of the two. */
    void learnFrom(String cell) {
        learn(cell, DecimalMark.POINT.toPlainDecimal(cell), DecimalMark.COMMA.toPlainDecimal(cell));
    }

    /** Returns the cell unchanged if it is not a number. */
    String toPlainDecimal(String cell) throws RejectionException {
        String point = DecimalMark.POINT.toPlainDecimal(cell);
        String comma = DecimalMark.COMMA.toPlainDecimal(cell);
        learn(cell, point, comma);
        if (point == null || comma == null || point.equals(comma)) {
            return requireNonNullElse(point, requireNonNullElse(comma, cell));
        }
        if (declared != null) {
            return declared == DecimalMark.POINT ? point : comma;
        }
        // Spreadsheets separate by semicolons in locales with a decimal comma, where 1.234 may mean 1234.
        if (point.equals(DecimalMark.withoutCurrency(cell))
                && !seen.contains(DecimalMark.COMMA)
                && (!semicolons || !seen.isEmpty())) {
            readAsPoint = cell;
            return point;
        }
        throw new RejectionException(
                Reason.AMBIGUOUS_NUMBER,
                Strings.quote(cell) + " could be " + point + " or " + comma + "; say which with "
                        + OptionNameInMessage.DECIMAL + " point or " + OptionNameInMessage.DECIMAL + " comma");
    }

    /** Returns the cell unchanged, unless it is a number such as {@code 1,234} that only the file's decimal mark explains. */
    String resolveIfAmbiguous(String cell) throws RejectionException {
        String plain = toPlainDecimal(cell);
        return DecimalMark.toPlainDecimalWithEither(cell) == null ? plain : cell;
    }

    /** Whether the cell is a number with either decimal mark. */
    private static boolean isNumber(String cell) {
        return DecimalMark.POINT.toPlainDecimal(cell) != null || DecimalMark.COMMA.toPlainDecimal(cell) != null;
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
}
