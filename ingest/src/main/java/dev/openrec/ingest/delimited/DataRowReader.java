package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.ingest.input.TextInputFile;
import java.util.Collection;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Reads the data rows of a delimited file, skipping titles and headers. */
final class DataRowReader {
    private final TextInputFile file;
    private final DelimitedFileLayout layout;
    private final CsvCellSplitter rows;
    private final byte[] partitionCells;
    private @Nullable DelimitedRow row;

    DataRowReader(TextInputFile file, DelimitedFileLayout layout) {
        this.file = file;
        this.layout = layout;
        this.partitionCells = appended(layout.partition().values().values()).getBytes(UTF_8);
        if (DelimitedSample.separatorDeclaredBy(file.sample().get(0)).isPresent()) {
            file.next();
        }
        this.rows = new CsvCellSplitter(file::next, layout.separator());
    }

    /**
     * Advances to the next row and returns its original text, or null at the end of the file. The text ends with the
     * partition columns, so that a rejected row is complete without its folder.
     */
    @Nullable
    TextLine next() {
        do {
            row = rows.next();
        } while (row != null && isTitleOrHeader(row));
        if (row == null || partitionCells.length == 0) {
            return row == null ? null : row.raw();
        }
        return new TextLine(
                ArrayUtils.addAll(row.raw().bytes(), partitionCells), row.raw().number());
    }

    /** Returns the header that fits the text of the rows, or null if the file has none. */
    @Nullable
    String header() {
        DelimitedRow header = layout.header();
        return header == null
                ? null
                : new String(header.raw().bytes(), UTF_8)
                        + appended(layout.partition().names());
    }

    /** Returns the current row. Rejects the file's last row if it has no line break and its time looks truncated. */
    DelimitedRow current() throws RejectionException {
        DelimitedRow cells = requireNonNull(row);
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
        return cells;
    }

    private String appended(Collection<String> cells) {
        return cells.stream()
                .map(cell -> layout.separator() + '"' + cell.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining());
    }

    /** A header can also appear further down, in a file that was concatenated from several. */
    private boolean isTitleOrHeader(DelimitedRow cells) {
        DelimitedRow header = layout.header();
        return header != null
                && (cells.raw().number() <= header.raw().number()
                        || cells.values().equals(header.values()));
    }
}
