package dev.openrec.backfill.delimited;

import dev.openrec.backfill.input.InputFile;
import dev.openrec.core.message.Rejection;
import org.jspecify.annotations.Nullable;

/** The rows of a delimited file, below its header if it has one. */
final class DelimitedRows {
    private final InputFile file;
    private final Layout layout;
    private final RowReader rows;

    DelimitedRows(InputFile file, Layout layout) {
        this.file = file;
        this.layout = layout;
        this.rows = new RowReader(file::next, layout.separator());
    }

    /** Null at the end. */
    @Nullable
    Cells next() {
        Cells row;
        do {
            row = rows.next();
        } while (row != null && isTitleOrHeader(row));
        return row;
    }

    /** For the row that came last. */
    void checkNotCut(Cells cells) throws Rejection {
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
    }

    /** Files that were joined repeat their header. */
    private boolean isTitleOrHeader(Cells cells) {
        Cells header = layout.header();
        return header != null
                && (cells.raw().number() <= header.raw().number()
                        || cells.values().equals(header.values()));
    }
}
