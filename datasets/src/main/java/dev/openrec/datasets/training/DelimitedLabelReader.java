package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.RejectionException;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.EventColumnFinder;
import dev.openrec.ingest.delimited.TimestampedDelimitedReader;
import dev.openrec.ingest.input.InputFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads labels from CSV or other delimited text. Every column is text, and an empty cell is null. */
final class DelimitedLabelReader implements LabelReader {
    private final LabelFiles files;
    private final Function<InputFile, TimestampedDelimitedReader> opener;
    private final Map<String, Integer> positions;
    private InputFile file;
    private TimestampedDelimitedReader rows;
    private final List<String> names;
    private List<String> cells = List.of();
    private long line;
    private int usedColumns;
    private boolean ended;

    DelimitedLabelReader(LabelFiles files, EventColumnFinder columnFinder, TrainingSetRequest request) {
        this.files = files;
        opener = each -> new TimestampedDelimitedReader(each.lines(), columnFinder, request.rows(), request.now());
        file = files.first();
        rows = opener.apply(file);
        positions = rows.positions();
        usedColumns = rows.width();
        names = new ArrayList<>(rows.names());
        // A column without a name is named after its field, or else after its position.
        positions.forEach((field, column) -> {
            if (rows.names().get(column).isBlank()) {
                names.set(column, field);
            }
        });
        for (int column = 0; column < names.size(); column++) {
            if (names.get(column).isBlank()) {
                names.set(column, "column_" + (column + 1));
            }
        }
    }

    /** After the last row, leaves out trailing columns with neither a name nor a value, which spreadsheets add. */
    @Override
    public List<String> columnNames() {
        return ended ? names.subList(0, usedColumns) : names;
    }

    @Override
    public Map<String, String> columnsByField() {
        return LabelReader.namesAt(positions, names);
    }

    @Override
    public String describe() {
        return file + ": " + rows.describe();
    }

    @Override
    public boolean next() throws RejectionException {
        for (line = rows.next(); line == 0; line = rows.next()) {
            InputFile following = files.next();
            if (following == null) {
                ended = true;
                return false;
            }
            List<String> namesBefore = rows.names();
            file = following;
            rows = opener.apply(file);
            if (!rows.names().equals(namesBefore)) {
                throw files.otherColumnsIn(file);
            }
        }
        cells = rows.cells();
        usedColumns = Math.max(usedColumns, cells.size());
        return true;
    }

    @Override
    public String rowLocation() {
        return file + " line " + line;
    }

    @Override
    public @Nullable String key(String field) {
        int column = requireNonNull(positions.get(field));
        return column < cells.size() ? cells.get(column) : null;
    }

    @Override
    public TableWriter newTable(OutputStream out) throws IOException {
        return new ParquetTableWriter(PassThroughColumns.NONE, LabelReader.textColumns(names), out);
    }

    @Override
    public void copyTo(TableWriter table) throws IOException {
        table.add(LabelReader.withNullForEmpty(cells));
    }

    @Override
    public void close() {
        files.close();
    }
}
