package dev.openrec.ingest.delimited;

import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.input.TextInputFile;
import org.jspecify.annotations.Nullable;

/** Reads the data rows of a delimited file, skipping titles and headers. */
final class DataRowReader {
    private final TextInputFile file;
    private final DelimitedFileLayout layout;
    private final CsvRowParser rows;

    DataRowReader(TextInputFile file, DelimitedFileLayout layout) {
        this.file = file;
        this.layout = layout;
        this.rows = new CsvRowParser(file::next, layout.separator());
    }

    /** Returns null at the end of the file. */
    @Nullable
    DelimitedRow next() {
        DelimitedRow row;
        do {
            row = rows.next();
        } while (row != null && isTitleOrHeader(row));
        return row;
    }

    /** Rejects the file's last row if it has no line break and ends in a time that looks truncated. */
    void checkNotTruncated(DelimitedRow cells) throws RejectionException {
        int last = layout.width() - 1;
        if (file.endsWithoutLineBreakAt(cells.raw())
                && cells.values().size() == layout.width()
                && layout.holdsTimes(last)) {
            TimeCellParser.checkNotTruncated(
                    cells.values().get(last),
                    layout.sample().stream()
                            .filter(above -> above.raw().number() < cells.raw().number()
                                    && above.values().size() > last)
                            .map(above -> above.values().get(last))
                            .toList());
        }
    }

    /** A header can also appear further down, in a file that was concatenated from several. */
    private boolean isTitleOrHeader(DelimitedRow cells) {
        DelimitedRow header = layout.header();
        return header != null
                && (cells.raw().number() <= header.raw().number()
                        || cells.values().equals(header.values()));
    }
}
