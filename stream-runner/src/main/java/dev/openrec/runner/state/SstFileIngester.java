package dev.openrec.runner.state;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.state.DurableKeyValueStore.Entry;
import dev.openrec.stream.state.DurableKeyValueStore.SortedRun;
import dev.openrec.stream.state.ParallelTasks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/**
 * Writes sorted entries as SST files, and moves those into a database. That needs no write-ahead log and no memtable.
 *
 * @param folder is on the database's file system
 * @param onFailure returns the exception to throw for a failure on another thread
 */
record SstFileIngester(Path folder, Options options, Function<RocksDBException, OpenrecException> onFailure) {
    private static final String LOAD_FOLDER = "loading";
    private static final int READ_BUFFER_BYTES = 256 << 10;

    /** Writes one file, which RocksDB ingests atomically. */
    void ingestChanges(RocksDB db, List<Entry> changes) throws IOException, RocksDBException {
        Path file = folder.resolve("commit.sst");
        // After a crash, this file may be a hard link to a file of the database, so it must not be overwritten.
        Files.deleteIfExists(file);
        try (EnvOptions env = new EnvOptions();
                SstFileWriter writer = new SstFileWriter(env, options)) {
            writer.open(file.toString());
            for (Entry change : changes) {
                if (change.value() != null) {
                    writer.put(change.key(), change.value());
                } else {
                    writer.delete(change.key());
                }
            }
            writer.finish();
        }
        // A file that cannot be read back must not enter the database, so a failure here fails the commit.
        readIntoPageCache(file);
        ingest(db, List.of(file.toString()));
    }

    /** Writes the runs on all cores, and then ingests all of their files. */
    void ingestRuns(RocksDB db, List<SortedRun> runs) throws IOException, RocksDBException {
        Path staging = Files.createDirectories(folder.resolve(LOAD_FOLDER));
        try {
            List<String> files = ParallelTasks.mapOneByOne(runs, run -> writeFiles(run, staging)).stream()
                    .flatMap(List::stream)
                    .toList();
            if (!files.isEmpty()) {
                ingest(db, files);
            }
        } finally {
            deleteLoadFolder();
        }
    }

    /**
     * An {@link SstFileWriter} drops its file from the operating system's page cache. Reading the file back at once is much
     * faster than fetching it from the disk one block at a time.
     */
    static void readIntoPageCache(Path file) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(READ_BUFFER_BYTES);
        try (FileChannel in = FileChannel.open(file)) {
            while (in.read(buffer.clear()) > 0) {}
        }
    }

    /** Deletes the files of runs that were not ingested. */
    void deleteLoadFolder() throws IOException {
        FileLocation.of(folder.resolve(LOAD_FOLDER).toFile()).deleteRecursively();
    }

    private List<String> writeFiles(SortedRun run, Path staging) {
        try (RollingSstWriter writer = new RollingSstWriter(options, staging)) {
            run.writeTo((key, value) -> {
                try {
                    writer.put(key, value);
                } catch (RocksDBException e) {
                    throw onFailure.apply(e);
                }
            });
            return writer.finish();
        } catch (RocksDBException e) {
            throw onFailure.apply(e);
        }
    }

    private static void ingest(RocksDB db, List<String> files) throws RocksDBException {
        try (IngestExternalFileOptions move = new IngestExternalFileOptions().setMoveFiles(true)) {
            db.ingestExternalFile(files, move);
        }
    }
}
