package dev.openrec.backfill.delimited;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.Text;
import dev.openrec.core.time.DateOrder;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to read rows. What is null is worked out from the file, or refused where that would be a guess.
 *
 * @param columns for each field, a header name, a position from 1, or nothing to leave the field empty
 * @param action the action of every event
 * @param renamedActions from the file's action names to ours
 * @param revision milliseconds added to each row's {@code occurredAt}
 */
public record RowOptions(
        Map<String, String> columns,
        @Nullable String action,
        @Nullable String scene,
        Map<String, String> renamedActions,
        long revision,
        @Nullable String separator,
        @Nullable DateOrder dateOrder,
        @Nullable DecimalMark decimalMark,
        IdCells ids) {

    private static final long MAX_REVISION = 1_000_000_000_000L;

    public enum DecimalMark {
        POINT,
        COMMA
    }

    public RowOptions {
        if (revision < 0 || revision > MAX_REVISION) {
            throw new UsageException("--revision must be from 0 to 10^12.");
        }
        if (separator != null && !separator.matches("[^\"\\r\\n]+")) {
            throw new UsageException("--separator must be some text without quotes or line breaks.");
        }
        if (Stream.concat(Stream.of(action, scene), renamedActions.values().stream())
                .anyMatch(constant -> constant != null && Text.isBlank(constant))) {
            throw new UsageException("--type, --scene and the names in --types cannot be blank.");
        }
    }

    /** Whether anything was asked for that would change a record, which is never done to a message. */
    public boolean changeRecords() {
        return !columns.isEmpty() || action != null || scene != null || !renamedActions.isEmpty() || revision != 0;
    }
}
