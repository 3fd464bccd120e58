package dev.openrec.history.table;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.ParquetRowFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.BadConfigurationException;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.jspecify.annotations.Nullable;

/** Reads any Parquet file's rows, in order. */
public final class PassThroughParquetReader implements Closeable {
    private final FileLocation file;
    private final PassThroughColumns columns;
    private final ParquetRowFile.Reader rows;

    public PassThroughParquetReader(FileLocation file) {
        this.file = file;
        try (ParquetFileReader footer =
                ParquetFileReader.open(HadoopInputFile.fromPath(file.path(), FileLocation.hadoopConfiguration()))) {
            columns = new PassThroughColumns(
                    footer.getFileMetaData().getSchema().getFields(),
                    footer.getFileMetaData().getKeyValueMetaData());
        } catch (IOException | RuntimeException e) {
            throw unreadable(e);
        }
        rows = new ParquetRowFile(file, this::unreadable).open();
    }

    /** Whether the file starts with Parquet's magic bytes. */
    public static boolean isParquet(FileLocation file) throws IOException {
        try (InputStream in = file.open()) {
            return Arrays.equals(in.readNBytes(ParquetFileWriter.MAGIC.length), ParquetFileWriter.MAGIC);
        }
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
                        "Cannot read " + file
                                + ": its compression is not snappy, gzip, zstd or lz4. Save it with one of those.",
                        cause)
                : OpenrecException.because("Cannot read " + file, cause);
    }
}
