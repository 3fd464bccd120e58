package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNull;

import dev.openrec.backfill.delimited.EventColumnsWanted;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.export.CarriedColumns;
import dev.openrec.stores.export.CarriedFile;
import dev.openrec.stores.export.CarriedRow;
import dev.openrec.stores.export.ParquetTable;
import dev.openrec.stores.export.Table;
import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Labels in a Parquet file, or in a folder of such files with the same columns. Every column keeps its type. */
final class ParquetLabels implements LabelRows {
    private final Location place;
    private final List<Location> files;
    private final CarriedColumns columns;
    private final Map<String, Integer> positions;
    private CarriedFile file;
    private int fileNumber;
    private @Nullable CarriedRow row;
    private long rowNumber;

    ParquetLabels(Location place, EventColumnsWanted wanted) throws IOException {
        this.place = place;
        files = place.isFolder() ? filesIn(place) : List.of(place);
        file = new CarriedFile(files.get(0));
        columns = file.columns();
        positions = wanted.findAmong(columns.names(), NOTHING_WRITTEN + ": " + place);
        positions.forEach((field, column) -> {
            if (!columns.isFlat(column)) {
                throw new OpenrecException(
                        NOTHING_WRITTEN + ": the " + field + " column of " + place + " is a list, map or struct.");
            }
        });
    }

    @Override
    public List<String> names() {
        return columns.names();
    }

    @Override
    public Map<String, Integer> positions() {
        return positions;
    }

    @Override
    public List<String> nested() {
        return IntStream.range(0, names().size())
                .filter(column -> !columns.isFlat(column))
                .mapToObj(names()::get)
                .toList();
    }

    @Override
    public String describe() {
        return place + ": Parquet" + (files.size() > 1 ? ", " + files.size() + " files" : "");
    }

    @Override
    public boolean next() throws IOException {
        for (row = file.next(); row == null && fileNumber + 1 < files.size(); row = file.next()) {
            file.close();
            file = new CarriedFile(files.get(++fileNumber));
            rowNumber = 0;
            if (!file.has(columns)) {
                throw new OpenrecException(NOTHING_WRITTEN + ": " + files.get(fileNumber)
                        + " has other columns or types than " + files.get(0) + ".");
            }
        }
        rowNumber++;
        return row != null;
    }

    @Override
    public String place() {
        return files.get(fileNumber) + " row " + rowNumber;
    }

    @Override
    public @Nullable String key(int column) throws Rejection {
        CarriedRow cells = requireNonNull(row);
        if (cells.isRounded(column)) {
            throw new Rejection(
                    Rejection.Reason.AMBIGUOUS_NUMBER,
                    cells.text(column)
                            + " has lost its last digits in a floating-point column; store it as an integer");
        }
        return cells.key(column);
    }

    @Override
    public Table newTable(OutputStream out) throws IOException {
        return new ParquetTable(columns, List.of(), out);
    }

    @Override
    public void copyTo(Table table) throws IOException {
        table.add(requireNonNull(row), List.of());
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private static List<Location> filesIn(Location folder) throws IOException {
        List<Location> files = folder.names().stream().map(folder::resolve).toList();
        for (Location entry : files) {
            if (entry.isFolder() || !CarriedFile.isParquet(entry)) {
                throw new OpenrecException(NOTHING_WRITTEN + ": a folder of labels may hold only Parquet files, unlike "
                        + entry + ". Name one file or partition.");
            }
        }
        if (files.isEmpty()) {
            throw new OpenrecException(NOTHING_WRITTEN + ": " + folder + " is empty.");
        }
        return files;
    }
}
