package dev.openrec.ingest.delimited;

import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One parsed row of a delimited file.
 *
 * @param raw the row's original text, with the number of its first line
 * @param values the cells; empty if {@code fault} is set
 * @param fault why the row could not be split into cells, or null
 */
record DelimitedRow(
        TextLine raw, List<String> values, @Nullable RejectionException fault) {
    /** Returns the cells up to the last one that is not empty. */
    List<String> withoutTrailingBlanks() {
        int count = values.size();
        while (count > 0 && values.get(count - 1).isEmpty()) {
            count--;
        }
        return values.subList(0, count);
    }
}
