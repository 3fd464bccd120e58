package dev.openrec.ingest.delimited;

import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row.
 *
 * @param raw the row as the file has it, with the number of its first line
 * @param values empty if there is a {@code fault}
 */
record DelimitedRow(
        TextLine raw, List<String> values, @Nullable RejectionException fault) {
    /** Up to the last cell that is not empty. */
    List<String> withoutTrailingBlanks() {
        int count = values.size();
        while (count > 0 && values.get(count - 1).isEmpty()) {
            count--;
        }
        return values.subList(0, count);
    }
}
