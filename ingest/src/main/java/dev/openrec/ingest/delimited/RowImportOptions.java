package dev.openrec.ingest.delimited;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.DecimalMark;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.TimeCellParser;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's options for reading delimited rows. A null format option is detected from the file; ambiguous input is
 * then refused.
 *
 * @param columns for each field, a header name, a position counted from 1, or an empty string to leave the field out
 * @param action if not null, the action of every event
 * @param renamedActions maps the file's action names to the names that are stored
 * @param revision milliseconds added to each row's {@code occurredAt}, so that a correction wins over the original
 */
public record RowImportOptions(
        Map<String, String> columns,
        @Nullable String action,
        @Nullable String scene,
        Map<String, String> renamedActions,
        long revision,
        @Nullable String separator,
        TimeCellParser times,
        @Nullable DecimalMark decimalMark,
        IdCellParser ids) {

    private static final long MAX_REVISION = 1_000_000_000_000L;

    public RowImportOptions {
        if (revision < 0 || revision > MAX_REVISION) {
            throw new UsageException(OptionNameInMessage.REVISION + " must be from 0 to 10^12.");
        }
        if (separator != null && !separator.matches("[^\"\\r\\n]+")) {
            throw new UsageException(
                    OptionNameInMessage.SEPARATOR + " must be some text without quotes or line breaks.");
        }
        if (Stream.concat(Stream.of(action, scene), renamedActions.values().stream())
                .anyMatch(constant -> constant != null && Strings.isBlank(constant))) {
            throw new UsageException(OptionNameInMessage.TYPE + ", " + OptionNameInMessage.SCENE + " and the names in "
                    + OptionNameInMessage.TYPES + " cannot be blank.");
        }
    }

    /** Whether any option would change a record's content. Such options apply only to rows, never to JSON messages. */
    public boolean changesRecords() {
        return !columns.isEmpty() || action != null || scene != null || !renamedActions.isEmpty() || revision != 0;
    }
}
