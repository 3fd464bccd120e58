package dev.openrec.backfill.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.backfill.input.InputFile;
import dev.openrec.backfill.input.RecordReader;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.files.Line;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a delimited file, below its header if it has one. */
public final class DelimitedReader implements RecordReader {
    private final InputFile file;
    private final Layout layout;
    private final RowReader rows;
    private final RowConverter converter;
    private @Nullable Cells row;

    public DelimitedReader(InputFile file, EntityType type, RowOptions options, Consumer<String> warnings) {
        this.file = file;
        layout = new LayoutFinder(file, new ColumnMapping(type, options), options)
                .find(candidate -> validRows(new RowConverter(type, options, candidate, ignored -> {}), candidate));
        rows = new RowReader(file::next, layout.separator());
        converter = new RowConverter(type, options, layout, warnings);
    }

    @Override
    public @Nullable Line next() {
        do {
            row = rows.next();
        } while (row != null && isTitleOrHeader(row));
        return row == null ? null : row.raw();
    }

    @Override
    public Checked check() throws Rejection {
        Cells cells = requireNonNull(row);
        int last = layout.width() - 1;
        if (file.endsWithoutLineBreakAt(cells.raw())
                && cells.values().size() == layout.width()
                && layout.holdsTimes(last)) {
            TimeCells.checkNotCut(
                    cells.values().get(last),
                    layout.sample().stream()
                            .filter(above -> above.raw().number() < cells.raw().number()
                                    && above.values().size() > last)
                            .map(above -> above.values().get(last))
                            .toList());
        }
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

    /** Files that were joined repeat their header. */
    private boolean isTitleOrHeader(Cells cells) {
        Cells header = layout.header();
        return header != null
                && (cells.raw().number() <= header.raw().number()
                        || cells.values().equals(header.values()));
    }

    private static long validRows(RowConverter converter, Layout layout) {
        long valid = 0;
        for (Cells row : layout.sample()) {
            try {
                converter.convert(row);
                valid++;
            } catch (Rejection invalid) {
                // It counts against this layout.
            }
        }
        return valid;
    }
}
