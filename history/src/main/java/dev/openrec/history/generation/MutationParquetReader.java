package dev.openrec.history.generation;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.RawMessageReader;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.jspecify.annotations.Nullable;

/** Reads the messages in one Parquet file of a generation's mutations, without Spark. */
public final class MutationParquetReader implements RawMessageReader {
    private static final String COLUMNS =
            "message mutations { optional binary entityType (STRING); optional binary message (STRING); }";

    private final FileLocation file;
    private final ParquetReader<Group> rows;

    public MutationParquetReader(FileLocation file) {
        this.file = file;
        Configuration configuration = new Configuration(FileLocation.hadoopConfiguration());
        configuration.set(ReadSupport.PARQUET_READ_SCHEMA, COLUMNS);
        try {
            rows = ParquetReader.builder(new GroupReadSupport(), file.path())
                    .withConf(configuration)
                    .usePageChecksumVerification()
                    .build();
        } catch (IOException | RuntimeException e) {
            throw unreadable(file, e);
        }
    }

    @Override
    public @Nullable RawMessage next() {
        try {
            Group row = rows.read();
            return row == null
                    ? null
                    : new RawMessage(
                            EntityType.fromLabel(row.getString(0, 0)).orElseThrow(),
                            row.getBinary(1, 0).getBytes());
        } catch (IOException | RuntimeException e) {
            throw unreadable(file, e);
        }
    }

    @Override
    public void close() {
        try {
            rows.close();
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    private static OutageException unreadable(FileLocation file, Exception cause) {
        return new OutageException("Cannot read " + file, cause);
    }
}
