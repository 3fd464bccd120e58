package dev.openrec.ingest.field;

import dev.openrec.core.FloatFormattedIdParser;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses the id cells of imported rows and training labels.
 *
 * @param nullWords the case-sensitive cell values that mean "no id"
 */
public record IdCellParser(Set<String> nullWords) {
    /** What pandas, R, Spark, SQL dumps, spreadsheets and JavaScript write for a missing value. */
    public static final IdCellParser DEFAULT = new IdCellParser(Set.of(
            "NA",
            "N/A",
            "n/a",
            "#N/A",
            "<NA>",
            "NaN",
            "nan",
            "NULL",
            "Null",
            "null",
            "(null)",
            "\\N",
            "None",
            "nil",
            "undefined"));

    /** A spreadsheet with decimal commas writes 12000 as {@code 12.000}, which is also 12 with three decimal places. */
    private static final Pattern WHOLE_THOUSANDS = Pattern.compile("[1-9]\\d{0,2}\\.000");

    /** Returns null if the cell is blank or one of the null words. */
    public @Nullable String read(String cell) throws RejectionException {
        if (Strings.isBlank(cell) || nullWords.contains(cell)) {
            return null;
        }
        if (cell.indexOf('\0') >= 0) {
            throw new RejectionException(
                    Reason.WRONG_SHAPE, "the id has a NUL byte; is the file an archive, or damaged?");
        }
        if (FloatFormattedIdParser.isRounded(cell)) {
            throw new RejectionException(
                    Reason.AMBIGUOUS_NUMBER,
                    Strings.quote(cell)
                            + " has lost its last digits as a floating-point number; export the column as text or integers");
        }
        String id = FloatFormattedIdParser.normalize(cell);
        if (!id.equals(cell) && WHOLE_THOUSANDS.matcher(cell).matches()) {
            throw new RejectionException(
                    Reason.AMBIGUOUS_NUMBER,
                    Strings.quote(cell) + " could be " + id + " or " + id
                            + "000; export the column without thousands separators or decimal places");
        }
        return id;
    }
}
