package dev.openrec.datasets.training;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.table.TableColumn;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.EventColumnFinder;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the labels of a training set, one row at a time. */
interface LabelReader extends Closeable {
    String NOTHING_WRITTEN = "Nothing was written";

    /** Opens the reader that suits the content of the labels' first file. */
    static LabelReader open(TrainingSetRequest request, EventColumnFinder columnFinder, InputStream standardInput) {
        LabelFiles files = new LabelFiles(request.labels(), standardInput);
        try {
            return switch (files.first().format()) {
                case DELIMITED -> new DelimitedLabelReader(files, columnFinder, request);
                case PARQUET -> new ParquetLabelReader(files, columnFinder);
                default -> new RecordLabelReader(files, columnFinder);
            };
        } catch (IOException e) {
            files.close();
            throw OpenrecException.because(NOTHING_WRITTEN + ": cannot read the labels", e);
        } catch (RuntimeException e) {
            files.close();
            throw e;
        }
    }

    static Map<String, String> namesAt(Map<String, Integer> positions, List<String> names) {
        Map<String, String> byField = new LinkedHashMap<>();
        positions.forEach((field, position) -> byField.put(field, names.get(position)));
        return byField;
    }

    static List<TableColumn> textColumns(List<String> names) {
        return names.stream().map(name -> new TableColumn(name, ValueType.TEXT)).toList();
    }

    static List<@Nullable String> withNullForEmpty(Collection<String> cells) {
        List<@Nullable String> values = new ArrayList<>(cells.size());
        cells.forEach(cell -> values.add(cell.isEmpty() ? null : cell));
        return values;
    }

    /** Until the last row has been read, the list may end with extra columns that turn out to be unused. */
    List<String> columnNames();

    /** Returns the name or path of the time's column, and of the column of each id field that has one. */
    Map<String, String> columnsByField();

    /** Returns the names of the columns that hold lists, maps or structs. */
    default List<String> nestedColumns() {
        return List.of();
    }

    /** Describes the detected format, so that the user can check it. */
    String describe();

    /**
     * Moves to the next row, or returns false at the end. After a rejection, reading can continue with the next row.
     */
    boolean next() throws IOException, RejectionException;

    /** Returns the file and position of the current row, for messages. */
    String rowLocation();

    /** Returns the current row's time or id for one of the {@link #columnsByField}, or null if it has none. */
    @Nullable
    String key(String field) throws RejectionException;

    /** Starts a Parquet file with the labels' columns, to which {@link #copyTo} adds the current row unchanged. */
    TableWriter newTable(OutputStream out) throws IOException;

    void copyTo(TableWriter table) throws IOException;
}
