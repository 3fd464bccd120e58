package dev.openrec.backfill.delimited;

import dev.openrec.core.NumericIds;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.Rejection.Reason;
import dev.openrec.core.message.Text;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the ids in rows and in labels.
 *
 * @param nullWords the cells that stand for no id, in their exact letter case
 */
public record IdCells(Set<String> nullWords) {
    /** What pandas, R, Spark, SQL dumps, spreadsheets and JavaScript write for a missing value. */
    public static final IdCells DEFAULT = new IdCells(Set.of(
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

    /** Returns null if the cell names no id. */
    public @Nullable String read(String cell) throws Rejection {
        if (Text.isBlank(cell) || nullWords.contains(cell)) {
            return null;
        }
        if (cell.indexOf('\0') >= 0) {
            throw new Rejection(Reason.WRONG_SHAPE, "the id has a NUL byte; is the file an archive, or damaged?");
        }
        if (NumericIds.isRounded(cell)) {
            throw new Rejection(
                    Reason.AMBIGUOUS_NUMBER,
                    Text.quote(cell)
                            + " has lost its last digits as a floating-point number; export the column as text or integers");
        }
        return NumericIds.plain(cell);
    }
}
