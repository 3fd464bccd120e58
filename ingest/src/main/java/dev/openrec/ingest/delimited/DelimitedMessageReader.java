package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.TextInputFile;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a delimited file and converts each row to a message. */
public final class DelimitedMessageReader implements ImportFileReader {
    private final DelimitedFileLayout layout;
    private final DataRowReader rows;
    private final RowToMessageConverter converter;

    public DelimitedMessageReader(
            TextInputFile file, EntityType type, RowImportOptions options, Instant now, Consumer<String> warnings) {
        layout = new DelimitedLayoutDetector(file, new ColumnMapping(type, options), options)
                .detect(candidate -> candidate.countValidRows(
                        new RowToMessageConverter(type, options, candidate, now, ignored -> {})::convert));
        rows = new DataRowReader(file, layout);
        converter = new RowToMessageConverter(type, options, layout, now, warnings);
    }

    @Override
    public @Nullable TextLine next() {
        return rows.next();
    }

    @Override
    public ValidRecord validate() throws RejectionException {
        return converter.convert(rows.current());
    }

    @Override
    public String describe() {
        return layout.describe();
    }

    @Override
    public @Nullable String header() {
        return layout.header() == null ? null : new String(layout.header().raw().bytes(), UTF_8);
    }
}
