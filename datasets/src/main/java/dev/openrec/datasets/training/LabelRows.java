package dev.openrec.datasets.training;

import dev.openrec.backfill.delimited.EventColumnsWanted;
import dev.openrec.backfill.input.InputFile;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.export.CarriedFile;
import dev.openrec.stores.export.Table;
import dev.openrec.stores.files.Location;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file of labels, one row at a time. */
interface LabelRows extends Closeable {
    String NOTHING_WRITTEN = "Nothing was written";

    /** Tells Parquet from delimited text by the content. */
    static LabelRows open(TrainingRequest request, EventColumnsWanted wanted, InputStream standardInput) {
        String name = request.labels();
        try {
            // A pipe can be read only once, and never holds Parquet, whose index is at the end.
            if (name.equals(InputFile.STANDARD_INPUT) || Destination.isPipe(name)) {
                return new DelimitedLabels(new InputFile(name, standardInput, NOTHING_WRITTEN), wanted, request);
            }
            Location place = Location.parse(name);
            if (!place.exists()) {
                throw new OpenrecException(NOTHING_WRITTEN + ": there is no file " + place);
            }
            return place.isFolder() || CarriedFile.isParquet(place)
                    ? new ParquetLabels(place, wanted)
                    : new DelimitedLabels(new InputFile(place, NOTHING_WRITTEN), wanted, request);
        } catch (IOException e) {
            throw OpenrecException.because(NOTHING_WRITTEN + ": cannot read the labels", e);
        }
    }

    /** Of its columns. Until the last row has been read, there may be some more at the end. */
    List<String> names();

    /** The column of each field that has one. */
    Map<String, Integer> positions();

    /** The columns that do not have one plain value in each row. */
    List<String> nested();

    /** How it is being read, for the user to check. */
    String describe();

    /** Returns false at the end. A row that cannot be read is passed over after its rejection. */
    boolean next() throws IOException, Rejection;

    /** Where the present row is. */
    String place();

    /** The cell of one of the {@link #positions}; null if it is empty. */
    @Nullable
    String key(int column) throws Rejection;

    /** A Parquet file for rows as they are. */
    Table newTable(OutputStream out) throws IOException;

    void copyTo(Table table) throws IOException;
}
