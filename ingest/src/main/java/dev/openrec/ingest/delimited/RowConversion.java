package dev.openrec.ingest.delimited;

import dev.openrec.core.message.EntityType;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * What an import needs to convert rows or nested records to messages.
 *
 * @param warnings receives remarks on rows that are imported anyway
 */
public record RowConversion(EntityType type, RowImportOptions options, Instant now, Consumer<String> warnings) {
    public ColumnMapping mapping() {
        return new ColumnMapping(type, options);
    }

    RowConversion withoutWarnings() {
        return new RowConversion(type, options, now, ignored -> {});
    }
}
