package dev.openrec.ingest.delimited;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.input.TextInputFile;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A delimited file whose rows are kept whole, rather than made into messages. Each has an event's time. */
public final class TimestampedRowReader {
    private static final String TIME = "time";

    private final DelimitedFileLayout layout;
    private final DataRowReader rows;
    private @Nullable DelimitedRow row;

    /** Only the separator and the order of dates are taken from {@code options}. */
    public TimestampedRowReader(TextInputFile file, EventColumnFinder wanted, RowImportOptions options, Instant now) {
        layout = new DelimitedLayoutDetector(file, wanted.mapping(), options)
                .detect(candidate -> candidate.countValidRows(cells -> {
                    candidate.checkCellCount(cells);
                    int time = requireNonNull(
                            EventColumnFinder.byField(candidate.columns()).get(TIME));
                    TimeCellParser.readWithFraction(cells.values().get(time), options.dateOrder(), now);
                }));
        rows = new DataRowReader(file, layout);
    }

    /** As many as a row may have cells; empty where the file gives no name. */
    public List<String> names() {
        return layout.header() == null
                ? Collections.nCopies(layout.width(), "")
                : layout.header().values();
    }

    /** How many columns count even if they are empty throughout. */
    public int width() {
        return layout.width();
    }

    public Map<String, Integer> positions() {
        return EventColumnFinder.byField(layout.columns());
    }

    public String describe() {
        return layout.describeSeparatorAndHeader();
    }

    /** Moves to the next row, and returns the number of its first line. 0 at the end. */
    public long next() {
        row = rows.next();
        return row == null ? 0 : row.raw().number();
    }

    /** That row's cells, without the empty ones at its end. */
    public List<String> cells() throws RejectionException {
        DelimitedRow cells = requireNonNull(row);
        rows.checkNotTruncated(cells);
        layout.checkCellCount(cells);
        return cells.withoutTrailingBlanks();
    }
}
