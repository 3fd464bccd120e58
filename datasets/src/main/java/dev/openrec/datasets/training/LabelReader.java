package dev.openrec.datasets.training;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.table.PassThroughParquetReader;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.EventColumnFinder;
import dev.openrec.ingest.input.TextInputFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the labels of a training set, one row at a time. */
interface LabelReader extends Closeable {
    String NOTHING_WRITTEN = "Nothing was written";

    /** Opens the labels as Parquet or as delimited text, depending on their content. */
    static LabelReader open(TrainingSetRequest request, EventColumnFinder columnFinder, InputStream standardInput) {
        String name = request.labels();
        try {
            // A pipe can be read only once, so it is never probed. It cannot hold Parquet, which needs random access.
            if (name.equals(TextInputFile.STANDARD_INPUT) || TrainingSetDestination.isPipe(name)) {
                return new DelimitedLabelReader(
                        new TextInputFile(name, standardInput, NOTHING_WRITTEN), columnFinder, request);
            }
            FileLocation location = FileLocation.parse(name);
            if (!location.exists()) {
                throw new OpenrecException(NOTHING_WRITTEN + ": there is no file " + location);
            }
            return location.isFolder() || PassThroughParquetReader.isParquet(location)
                    ? new ParquetLabelReader(location, columnFinder)
                    : new DelimitedLabelReader(new TextInputFile(location, NOTHING_WRITTEN), columnFinder, request);
        } catch (IOException e) {
            throw OpenrecException.because(NOTHING_WRITTEN + ": cannot read the labels", e);
        }
    }

    /** Until the last row has been read, the list may end with extra columns that turn out to be unused. */
    List<String> columnNames();

    /** Returns the column index of the time, and of each kind of entity that has a column. */
    Map<String, Integer> columnsByField();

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

    /** Returns the current row's time or id in one of the {@link #columnsByField}, or null if it has none. */
    @Nullable
    String key(int column) throws RejectionException;

    /** Starts a Parquet file with the labels' columns, to which {@link #copyTo} adds the current row unchanged. */
    TableWriter newTable(OutputStream out) throws IOException;

    void copyTo(TableWriter table) throws IOException;
}
