package dev.openrec.datasets.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.TableColumn;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.EventColumnFinder;
import dev.openrec.ingest.delimited.TimestampedDelimitedReader;
import dev.openrec.ingest.input.TextInputFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads labels from CSV or other delimited text. Every column is text, and an empty cell is null. */
final class DelimitedLabelReader implements LabelReader {
    private final TextInputFile file;
    private final TimestampedDelimitedReader rows;
    private final List<String> names;
    private List<String> cells = List.of();
    private long line;
    private int usedColumns;
    private boolean ended;

    DelimitedLabelReader(TextInputFile file, EventColumnFinder columnFinder, TrainingSetRequest request) {
        this.file = file;
        try {
            if (file.sample().isEmpty()) {
                throw new OpenrecException(file.errorPrefix() + " is empty.");
            }
            if (file.sample().get(0).firstVisibleByte() == '{') {
                throw new OpenrecException(file.errorPrefix() + " looks like JSON. Labels are CSV or Parquet.");
            }
            if (new String(file.sample().get(0).bytes(), UTF_8).matches("(?s)PAR1(\\p{Cntrl}.*)?")) {
                throw new OpenrecException(file.errorPrefix()
                        + " holds Parquet. Parquet must be a file of its own, not piped or gzipped.");
            }
            rows = new TimestampedDelimitedReader(file, columnFinder, request.rows(), request.now());
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
        usedColumns = rows.width();
        names = new ArrayList<>(rows.names());
        // A column without a name is named after its field, or else after its position.
        rows.positions().forEach((field, column) -> {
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
    public Map<String, Integer> columnsByField() {
        return rows.positions();
    }

    @Override
    public String describe() {
        return file + ": " + rows.describe();
    }

    @Override
    public boolean next() throws RejectionException {
        line = rows.next();
        if (line == 0) {
            ended = true;
            return false;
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
    public @Nullable String key(int column) {
        return column < cells.size() ? cells.get(column) : null;
    }

    @Override
    public TableWriter newTable(OutputStream out) throws IOException {
        return new ParquetTableWriter(
                PassThroughColumns.NONE,
                names.stream()
                        .map(name -> new TableColumn(name, ValueType.TEXT))
                        .toList(),
                out);
    }

    @Override
    public void copyTo(TableWriter table) throws IOException {
        table.add(cells.stream().map(cell -> cell.isEmpty() ? null : cell).toList());
    }

    @Override
    public void close() {
        file.close();
    }
}
