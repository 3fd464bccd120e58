package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.PassThroughParquetReader;
import dev.openrec.history.table.PassThroughRow;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.EventColumnFinder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads labels from a Parquet file, or from a folder of Parquet files with equal columns. Columns keep their types. */
final class ParquetLabelReader implements LabelReader {
    private final FileLocation location;
    private final List<FileLocation> files;
    private final PassThroughColumns columns;
    private final Map<String, Integer> columnsByField;
    private PassThroughParquetReader file;
    private int fileNumber;
    private @Nullable PassThroughRow row;
    private long rowNumber;

    ParquetLabelReader(FileLocation location, EventColumnFinder columnFinder) throws IOException {
        this.location = location;
        files = location.isFolder() ? filesIn(location) : List.of(location);
        file = new PassThroughParquetReader(files.get(0));
        columns = file.columns();
        columnsByField = columnFinder.findAmong(columns.names(), NOTHING_WRITTEN + ": " + location);
        columnsByField.forEach((field, column) -> {
            if (!columns.isFlat(column)) {
                throw new OpenrecException(
                        NOTHING_WRITTEN + ": the " + field + " column of " + location + " is a list, map or struct.");
            }
        });
    }

    @Override
    public List<String> columnNames() {
        return columns.names();
    }

    @Override
    public Map<String, Integer> columnsByField() {
        return columnsByField;
    }

    @Override
    public List<String> nestedColumns() {
        return IntStream.range(0, columnNames().size())
                .filter(column -> !columns.isFlat(column))
                .mapToObj(columnNames()::get)
                .toList();
    }

    @Override
    public String describe() {
        return location + ": Parquet" + (files.size() > 1 ? ", " + files.size() + " files" : "");
    }

    @Override
    public boolean next() throws IOException {
        for (row = file.next(); row == null && fileNumber + 1 < files.size(); row = file.next()) {
            file.close();
            file = new PassThroughParquetReader(files.get(++fileNumber));
            rowNumber = 0;
            if (!file.hasColumns(columns)) {
                throw new OpenrecException(NOTHING_WRITTEN + ": " + files.get(fileNumber)
                        + " has other columns or types than " + files.get(0) + ".");
            }
        }
        rowNumber++;
        return row != null;
    }

    @Override
    public String rowLocation() {
        return files.get(fileNumber) + " row " + rowNumber;
    }

    @Override
    public @Nullable String key(int column) throws RejectionException {
        PassThroughRow cells = requireNonNull(row);
        if (cells.hasLostPrecision(column)) {
            throw new RejectionException(
                    RejectionException.Reason.AMBIGUOUS_NUMBER,
                    cells.text(column)
                            + " has lost its last digits in a floating-point column; store it as an integer");
        }
        return cells.key(column);
    }

    @Override
    public TableWriter newTable(OutputStream out) throws IOException {
        return new ParquetTableWriter(columns, List.of(), out);
    }

    @Override
    public void copyTo(TableWriter table) throws IOException {
        table.add(requireNonNull(row), List.of());
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private static List<FileLocation> filesIn(FileLocation folder) throws IOException {
        List<FileLocation> files =
                folder.visibleNames().stream().map(folder::resolve).toList();
        for (FileLocation entry : files) {
            if (entry.isFolder() || !PassThroughParquetReader.isParquet(entry)) {
                throw new OpenrecException(NOTHING_WRITTEN + ": a folder of labels may hold only Parquet files, and "
                        + entry + " is not one. Name one file or partition.");
            }
        }
        if (files.isEmpty()) {
            throw new OpenrecException(NOTHING_WRITTEN + ": " + folder + " is empty.");
        }
        return files;
    }
}
