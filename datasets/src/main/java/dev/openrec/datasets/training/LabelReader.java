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

/** A file of labels, one row at a time. */
interface LabelReader extends Closeable {
    String NOTHING_WRITTEN = "Nothing was written";

    /** Tells Parquet from delimited text by the content. */
    static LabelReader open(TrainingSetRequest request, EventColumnFinder wanted, InputStream standardInput) {
        String name = request.labels();
        try {
            // A pipe can be read only once, and never holds Parquet, whose index is at the end.
            if (name.equals(TextInputFile.STANDARD_INPUT) || TrainingSetDestination.isPipe(name)) {
                return new DelimitedLabelReader(
                        new TextInputFile(name, standardInput, NOTHING_WRITTEN), wanted, request);
            }
            FileLocation place = FileLocation.parse(name);
            if (!place.exists()) {
                throw new OpenrecException(NOTHING_WRITTEN + ": there is no file " + place);
            }
            return place.isFolder() || PassThroughParquetReader.isParquet(place)
                    ? new ParquetLabelReader(place, wanted)
                    : new DelimitedLabelReader(new TextInputFile(place, NOTHING_WRITTEN), wanted, request);
        } catch (IOException e) {
            throw OpenrecException.because(NOTHING_WRITTEN + ": cannot read the labels", e);
        }
    }

    /** Of its columns. Until the last row has been read, there may be some more at the end. */
    List<String> columnNames();

    /** The column of each field that has one. */
    Map<String, Integer> columnsByField();

    /** The columns that do not have one plain value in each row. */
    List<String> nestedColumns();

    /** How it is being read, for the user to check. */
    String describe();

    /** Returns false at the end. A row that cannot be read is passed over after its rejection. */
    boolean next() throws IOException, RejectionException;

    /** Where the present row is. */
    String rowLocation();

    /** The cell of one of the {@link #columnsByField}; null if it is empty. */
    @Nullable
    String key(int column) throws RejectionException;

    /** A Parquet file for rows as they are. */
    TableWriter newTable(OutputStream out) throws IOException;

    void copyTo(TableWriter table) throws IOException;
}
