package dev.openrec.history.files;

import dev.openrec.core.OpenrecException;
import java.io.IOException;
import java.util.function.Function;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file that is read row by row, without Spark.
 *
 * @param onFailure turns a failure to read the file into the exception that is thrown
 */
public record ParquetRowFile(FileLocation file, Function<Exception, RuntimeException> onFailure) {

    /** The message of a failure to read the file begins with {@code ifDamaged}. */
    public ParquetRowFile(FileLocation file, String ifDamaged) {
        this(file, cause -> OpenrecException.because(ifDamaged + " Cannot read " + file, cause));
    }

    public static ExampleParquetWriter.Builder writer(FileLocation file, MessageType schema) {
        return ExampleParquetWriter.builder(file.path())
                .withConf(SyncingHdfsFileSystem.configuration())
                .withType(schema)
                .withCompressionCodec(CompressionCodecName.ZSTD)
                .config("parquet.compression.codec.zstd.level", "1")
                .withRowGroupSize(16L << 20);
    }

    public Reader open() {
        return open(FilterCompat.NOOP);
    }

    public Reader open(FilterCompat.Filter filter) {
        return new Reader(filter);
    }

    public final class Reader implements AutoCloseable {
        private final ParquetReader<Group> rows;

        private Reader(FilterCompat.Filter filter) {
            try {
                rows = ParquetReader.builder(new GroupReadSupport(), file.path())
                        .withConf(HadoopSettings.configuration())
                        .withFilter(filter)
                        .usePageChecksumVerification()
                        .build();
            } catch (IOException | RuntimeException e) {
                throw onFailure.apply(e);
            }
        }

        /** Returns null at the end of the file. */
        public @Nullable Group next() {
            try {
                return rows.read();
            } catch (IOException | RuntimeException e) {
                throw onFailure.apply(e);
            }
        }

        @Override
        public void close() {
            try {
                rows.close();
            } catch (IOException e) {
                throw onFailure.apply(e);
            }
        }
    }
}
