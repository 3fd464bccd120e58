package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.PassThroughParquetReader;
import dev.openrec.history.table.PassThroughRow;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.ColumnMapping;
import dev.openrec.ingest.delimited.EventColumnFinder;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.PartitionColumns;
import dev.openrec.ingest.records.RecordColumns;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads labels from Parquet files with equal columns. Columns keep their types, and partition columns are text. */
final class ParquetLabelReader implements LabelReader {
    private final LabelFiles files;
    private final PassThroughColumns columns;
    private final List<String> partitionNames;

    /** The files' columns, then the partition columns, then the user's paths into nested columns. */
    private final List<String> names;

    private final Map<String, Integer> positions;
    private final Map<String, FieldPath> paths = new HashMap<>();
    private final Set<String> unseenPaths = new LinkedHashSet<>();
    private InputFile file;
    private PassThroughParquetReader rows;
    private List<@Nullable String> partitionCells = List.of();
    private @Nullable PassThroughRow row;
    private long rowNumber;

    ParquetLabelReader(LabelFiles files, EventColumnFinder columnFinder) throws IOException {
        this.files = files;
        file = files.first();
        rows = file.openParquet();
        columns = rows.columns();
        partitionNames = file.partition().without(columns.names()).names();
        readPartition();
        names = new ArrayList<>(columnNames());
        for (String column : columnFinder.mapping().namedColumns()) {
            FieldPath path = FieldPath.parse(column);
            if (!names.contains(column)
                    && columns.names().stream().anyMatch(path.steps().get(0)::equalsIgnoreCase)
                    && path.steps().size() > 1) {
                names.add(column);
                paths.put(column, path);
                unseenPaths.add(column);
            }
        }
        positions = columnFinder.findAmong(names, file.errorPrefix());
        positions.forEach((field, column) -> {
            if (column < columns.fields().size() && !columns.isFlat(column)) {
                throw new OpenrecException(
                        NOTHING_WRITTEN + ": the " + field + " column of " + file + " is a list, map or struct. Give "
                                + OptionNameInMessage.COLUMNS + " a path such as user.id.");
            }
        });
    }

    @Override
    public List<String> columnNames() {
        return Stream.concat(columns.names().stream(), partitionNames.stream()).toList();
    }

    @Override
    public Map<String, String> columnsByField() {
        return LabelReader.namesAt(positions, names);
    }

    @Override
    public List<String> nestedColumns() {
        return IntStream.range(0, columns.fields().size())
                .filter(column -> !columns.isFlat(column))
                .mapToObj(names::get)
                .toList();
    }

    @Override
    public String describe() {
        return files.first() + ": Parquet";
    }

    @Override
    public boolean next() throws IOException {
        for (row = rows.next(); row == null; row = rows.next()) {
            InputFile following = files.next();
            if (following == null) {
                checkPathsWereFound();
                return false;
            }
            file = following;
            rows = file.openParquet();
            rowNumber = 0;
            if (!rows.hasColumns(columns)) {
                throw files.otherColumnsIn(file);
            }
            readPartition();
        }
        rowNumber++;
        if (!unseenPaths.isEmpty()) {
            ObjectNode record = row.toJson();
            unseenPaths.removeIf(
                    path -> !requireNonNull(paths.get(path)).in(record).isMissingNode());
        }
        return true;
    }

    @Override
    public String rowLocation() {
        return file + " row " + rowNumber;
    }

    @Override
    public @Nullable String key(String field) throws RejectionException {
        PassThroughRow cells = requireNonNull(row);
        int column = requireNonNull(positions.get(field));
        FieldPath path = paths.get(names.get(column));
        if (path != null) {
            return RecordColumns.scalarText(path.in(cells.toJson()));
        }
        if (column >= columns.fields().size()) {
            return partitionCells.get(column - columns.fields().size());
        }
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
        return new ParquetTableWriter(columns, LabelReader.textColumns(partitionNames), out);
    }

    @Override
    public void copyTo(TableWriter table) throws IOException {
        table.add(requireNonNull(row), partitionCells);
    }

    @Override
    public void close() {
        files.close();
    }

    private void readPartition() {
        PartitionColumns partition = file.partition().without(columns.names());
        if (!partition.names().equals(partitionNames)) {
            throw files.otherColumnsIn(file);
        }
        partitionCells = LabelReader.withNullForEmpty(partition.values().values());
    }

    private void checkPathsWereFound() {
        if (!unseenPaths.isEmpty()) {
            throw new OpenrecException(
                    NOTHING_WRITTEN + ": no label has " + ColumnMapping.listed(List.copyOf(unseenPaths)) + ", which "
                            + OptionNameInMessage.COLUMNS + " names.");
        }
    }
}
