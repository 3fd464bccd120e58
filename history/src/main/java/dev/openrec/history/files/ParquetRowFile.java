package dev.openrec.history.files;

import dev.openrec.core.OpenrecException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;

/** Reads a Parquet file that openrec wrote, a row at a time. {@code ifDamaged} begins the message of a failure to. */
public record ParquetRowFile(FileLocation file, String ifDamaged) {
    /** Takes rows one at a time. */
    public interface RowConsumer {
        void accept(Group row) throws IOException;
    }

    public static ExampleParquetWriter.Builder writer(FileLocation file, MessageType schema) {
        return ExampleParquetWriter.builder(file.path())
                .withConf(SyncingHdfsFileSystem.configuration())
                .withType(schema)
                .withCompressionCodec(CompressionCodecName.ZSTD)
                .config("parquet.compression.codec.zstd.level", "1")
                .withRowGroupSize(16L << 20);
    }

    public void read(FilterCompat.Filter filter, RowConsumer sink) throws IOException {
        try (ParquetReader<Group> rows = attempt(() -> ParquetReader.builder(new GroupReadSupport(), file.path())
                .withConf(FileLocation.hadoopConfiguration())
                .withFilter(filter)
                .usePageChecksumVerification()
                .build())) {
            Callable<Optional<Group>> next = () -> Optional.ofNullable(rows.read());
            for (Optional<Group> row = attempt(next); row.isPresent(); row = attempt(next)) {
                sink.accept(row.get());
            }
        }
    }

    /** Keeps a failure to read apart from a sink's failure to write. */
    private <T> T attempt(Callable<T> reading) {
        try {
            return reading.call();
        } catch (Exception e) {
            throw OpenrecException.because(ifDamaged + " Cannot read " + file, e);
        }
    }
}
