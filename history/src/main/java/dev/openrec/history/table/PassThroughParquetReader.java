package dev.openrec.history.table;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.HadoopSettings;
import dev.openrec.history.files.ParquetRowFile;
import java.io.Closeable;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.BadConfigurationException;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.jspecify.annotations.Nullable;

/** Reads any Parquet file's rows, in order. */
public final class PassThroughParquetReader implements Closeable {
    private final String ifUnreadable;
    private final PassThroughColumns columns;
    private final ParquetRowFile.Reader rows;

    public PassThroughParquetReader(FileLocation file) {
        this(file, "Cannot read " + file);
    }

    /** The message of a failure to read the file begins with {@code ifUnreadable}. */
    public PassThroughParquetReader(FileLocation file, String ifUnreadable) {
        this.ifUnreadable = ifUnreadable;
        try (ParquetFileReader footer =
                ParquetFileReader.open(HadoopInputFile.fromPath(file.path(), HadoopSettings.configuration()))) {
            columns = new PassThroughColumns(
                    footer.getFileMetaData().getSchema().getFields(),
                    footer.getFileMetaData().getKeyValueMetaData());
        } catch (IOException | RuntimeException e) {
            throw unreadable(e);
        }
        rows = new ParquetRowFile(file, this::unreadable).open();
    }

    public PassThroughColumns columns() {
        return columns;
    }

    public boolean hasColumns(PassThroughColumns same) {
        return columns.fields().equals(same.fields());
    }

    /** Returns null at the end of the file. */
    public @Nullable PassThroughRow next() {
        Group row = rows.next();
        return row == null ? null : new PassThroughRow(row);
    }

    @Override
    public void close() {
        rows.close();
    }

    private OpenrecException unreadable(Exception cause) {
        boolean lacksCodec = ExceptionUtils.indexOfType(cause, BadConfigurationException.class) >= 0;
        return lacksCodec
                ? new OpenrecException(
                        ifUnreadable + ": its compression is not snappy, gzip, zstd or lz4. Save it with one of those.",
                        cause)
                : OpenrecException.because(ifUnreadable, cause);
    }
}
