package dev.openrec.history.generation;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.ParquetRowFile;
import dev.openrec.history.log.RawHistoryMessageReader;
import org.apache.parquet.example.data.Group;
import org.jspecify.annotations.Nullable;

/** Reads the messages in one Parquet file of a generation's mutations, without Spark. */
public final class RebuildGenerationMessageReader implements RawHistoryMessageReader {
    private static final String COLUMNS =
            "message mutations { optional binary entityType (STRING); optional binary message (STRING); }";

    private final ParquetRowFile file;
    private final ParquetRowFile.Reader rows;

    public RebuildGenerationMessageReader(FileLocation location) {
        file = new ParquetRowFile(location, cause -> new OutageException("Cannot read " + location, cause));
        rows = file.openColumns(COLUMNS);
    }

    @Override
    public @Nullable RawMessage next() {
        Group row = rows.next();
        if (row == null) {
            return null;
        }
        try {
            EntityType type = EntityType.fromLabel(row.getString(0, 0)).orElseThrow();
            return new RawMessage(type, row.getBinary(1, 0).getBytes());
        } catch (RuntimeException damaged) {
            throw file.onFailure().apply(damaged);
        }
    }

    @Override
    public void close() {
        rows.close();
    }
}
