package dev.openrec.stream.seed;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.tables.GenerationTables;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * The tables that a new state loads in place of the history files that they were made from. Their entity state suits
 * the stream's catalog and clock, and their files stay in place until the seed is closed.
 *
 * @param root the data folder
 * @param release unpins the generation's files, and deletes any temporary tables
 */
public record StateSeed(FileLocation root, GenerationTables tables, List<HistoryFile> coveredFiles, Closeable release)
        implements AutoCloseable {

    public List<StateSeedBucket> buckets() {
        return tables.buckets().stream()
                .map(bucket -> new StateSeedBucket(root, bucket, tables.countedUpTo()))
                .toList();
    }

    /** Returns the time of the latest event that the state counts, or 0 if it counts none. */
    public long newestCounted() {
        return Math.max(0, tables.statistics().newestCountedEvent());
    }

    @Override
    public void close() {
        try {
            release.close();
        } catch (IOException unreachable) {
            // The next stream clears the workspace, which holds both the pin and the temporary tables.
        }
    }
}
