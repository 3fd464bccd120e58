package dev.openrec.backfill.delimited;

import static java.util.Objects.requireNonNull;

import dev.openrec.backfill.input.InputFile;
import dev.openrec.core.message.Rejection;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A delimited file whose rows are kept whole, rather than made into messages. Each has an event's time. */
public final class WholeRows {
    private static final String TIME = "time";

    private final Layout layout;
    private final DelimitedRows rows;
    private @Nullable Cells row;

    /** Only the separator and the order of dates are taken from {@code options}. */
    public WholeRows(InputFile file, EventColumnsWanted wanted, RowOptions options, Instant now) {
        layout = new LayoutFinder(file, wanted.mapping(), options)
                .find(candidate -> candidate.validRows(cells -> {
                    candidate.checkWhole(cells);
                    int time = requireNonNull(
                            EventColumnsWanted.byField(candidate.columns()).get(TIME));
                    TimeCells.readWithFraction(cells.values().get(time), options.dateOrder(), now);
                }));
        rows = new DelimitedRows(file, layout);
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
        return EventColumnsWanted.byField(layout.columns());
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
    public List<String> cells() throws Rejection {
        Cells cells = requireNonNull(row);
        rows.checkNotCut(cells);
        layout.checkWhole(cells);
        return cells.filled();
    }
}
