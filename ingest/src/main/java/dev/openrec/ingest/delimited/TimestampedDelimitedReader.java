package dev.openrec.ingest.delimited;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.TextInputFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Reads a delimited file that has a time column, such as training labels, and returns each row's cells unconverted. */
public final class TimestampedDelimitedReader {
    private static final String TIME = "time";

    private final DelimitedFileLayout layout;
    private final DataRowReader rows;

    /** Uses only the separator and the spelling of times from {@code options}. */
    public TimestampedDelimitedReader(
            TextInputFile file, EventColumnFinder wanted, RowImportOptions options, Instant now) {
        layout = new DelimitedLayoutDetector(file, wanted.mapping(), options.separator())
                .detect(candidate -> candidate.countValidRows(row -> {
                    int time = requireNonNull(
                            EventColumnFinder.byField(candidate.columns()).get(TIME));
                    options.times().read(candidate.cellsOf(row).get(time), now);
                }));
        rows = new DataRowReader(file, layout);
    }

    /** Returns a name for every column. A name is empty if the file does not give one. */
    public List<String> names() {
        List<String> names = new ArrayList<>(layout.names());
        if (layout.header() != null) {
            names.addAll(Collections.nCopies(layout.header().values().size() - layout.width(), ""));
        }
        return names;
    }

    /** Returns the number of cells in a complete row. */
    public int width() {
        return layout.names().size();
    }

    public Map<String, Integer> positions() {
        return EventColumnFinder.byField(layout.columns());
    }

    public String describe() {
        return layout.describeSeparatorAndHeader();
    }

    /** Advances to the next row and returns its first line's number, or 0 at the end of the file. */
    public long next() {
        TextLine line = rows.next();
        return line == null ? 0 : line.number();
    }

    /** Returns the current row's cells, without trailing empty ones. */
    public List<String> cells() throws RejectionException {
        DelimitedRow row = rows.current();
        return new DelimitedRow(row.raw(), layout.cellsOf(row), null).withoutTrailingBlanks();
    }
}
