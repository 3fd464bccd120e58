package dev.openrec.datasets.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.backfill.delimited.EventColumnsWanted;
import dev.openrec.backfill.delimited.WholeRows;
import dev.openrec.backfill.input.InputFile;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.export.CarriedColumns;
import dev.openrec.stores.export.ParquetTable;
import dev.openrec.stores.export.Table;
import dev.openrec.stores.export.TableColumn;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Labels in CSV or the like. Every column is text, and an empty cell is null. */
final class DelimitedLabels implements LabelRows {
    private final InputFile file;
    private final WholeRows rows;
    private final List<String> names;
    private List<String> cells = List.of();
    private long line;
    private int widest;
    private boolean ended;

    DelimitedLabels(InputFile file, EventColumnsWanted wanted, TrainingRequest request) {
        this.file = file;
        try {
            if (file.sample().isEmpty()) {
                throw new OpenrecException(file.subject() + " is empty.");
            }
            if (file.sample().get(0).firstVisibleByte() == '{') {
                throw new OpenrecException(file.subject() + " looks like JSON. Labels are CSV or Parquet.");
            }
            if (new String(file.sample().get(0).bytes(), UTF_8).matches("(?s)PAR1(\\p{Cntrl}.*)?")) {
                throw new OpenrecException(
                        file.subject() + " holds Parquet. Parquet must be a file of its own, not piped or gzipped.");
            }
            rows = new WholeRows(file, wanted, request.rows(), request.now());
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
        widest = rows.width();
        names = new ArrayList<>(rows.names());
        for (int column = 0; column < names.size(); column++) {
            if (names.get(column).isBlank()) {
                names.set(column, "column_" + (column + 1));
            }
        }
        rows.positions().forEach((field, column) -> {
            if (rows.names().get(column).isBlank()) {
                names.set(column, field);
            }
        });
    }

    /** Spreadsheets add columns without a name or a value at the end. Those are left out. */
    @Override
    public List<String> names() {
        return ended ? names.subList(0, widest) : names;
    }

    @Override
    public Map<String, Integer> positions() {
        return rows.positions();
    }

    @Override
    public List<String> nested() {
        return List.of();
    }

    @Override
    public String describe() {
        return file + ": " + rows.describe();
    }

    @Override
    public boolean next() throws Rejection {
        line = rows.next();
        if (line == 0) {
            ended = true;
            return false;
        }
        cells = rows.cells();
        widest = Math.max(widest, cells.size());
        return true;
    }

    @Override
    public String place() {
        return file + " line " + line;
    }

    @Override
    public @Nullable String key(int column) {
        return column < cells.size() ? cells.get(column) : null;
    }

    @Override
    public Table newTable(OutputStream out) throws IOException {
        return new ParquetTable(
                CarriedColumns.NONE,
                names.stream()
                        .map(name -> new TableColumn(name, TableColumn.Type.TEXT))
                        .toList(),
                out);
    }

    @Override
    public void copyTo(Table table) throws IOException {
        table.add(cells.stream().map(cell -> cell.isEmpty() ? null : cell).toList());
    }

    @Override
    public void close() {
        file.close();
    }
}
