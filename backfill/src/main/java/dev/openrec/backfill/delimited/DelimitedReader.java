package dev.openrec.backfill.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.backfill.input.InputFile;
import dev.openrec.backfill.input.RecordReader;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.files.Line;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a delimited file, as messages. */
public final class DelimitedReader implements RecordReader {
    private final Layout layout;
    private final DelimitedRows rows;
    private final RowConverter converter;
    private @Nullable Cells row;

    public DelimitedReader(
            InputFile file, EntityType type, RowOptions options, Instant now, Consumer<String> warnings) {
        layout = new LayoutFinder(file, new ColumnMapping(type, options), options)
                .find(candidate ->
                        candidate.validRows(new RowConverter(type, options, candidate, now, ignored -> {})::convert));
        rows = new DelimitedRows(file, layout);
        converter = new RowConverter(type, options, layout, now, warnings);
    }

    @Override
    public @Nullable Line next() {
        row = rows.next();
        return row == null ? null : row.raw();
    }

    @Override
    public Checked check() throws Rejection {
        Cells cells = requireNonNull(row);
        rows.checkNotCut(cells);
        return converter.convert(cells);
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
