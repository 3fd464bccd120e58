package dev.openrec.ingest.delimited;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.DayMonthOrder;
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
public record RowImportOptions(
        Map<String, String> columns,
        @Nullable String action,
        @Nullable String scene,
        Map<String, String> renamedActions,
        long revision,
        @Nullable String separator,
        @Nullable DayMonthOrder dateOrder,
        @Nullable DecimalMark decimalMark,
        IdCellParser ids) {

    private static final long MAX_REVISION = 1_000_000_000_000L;

    public enum DecimalMark {
        POINT,
        COMMA
    }

    public RowImportOptions {
        if (revision < 0 || revision > MAX_REVISION) {
            throw new UsageException("--revision must be from 0 to 10^12.");
        }
        if (separator != null && !separator.matches("[^\"\\r\\n]+")) {
            throw new UsageException("--separator must be some text without quotes or line breaks.");
        }
        if (Stream.concat(Stream.of(action, scene), renamedActions.values().stream())
                .anyMatch(constant -> constant != null && Strings.isBlank(constant))) {
            throw new UsageException("--type, --scene and the names in --types cannot be blank.");
        }
    }

    /** Whether anything was asked for that would change a record, which is never done to a message. */
    public boolean changesRecords() {
        return !columns.isEmpty() || action != null || scene != null || !renamedActions.isEmpty() || revision != 0;
    }
}
