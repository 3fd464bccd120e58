package dev.openrec.runner.state;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.SstFileWriter;
import org.rocksdb.Status;

/** The database in a {@link LocalStateFolder} that this process has opened. */
public final class RocksDbStore implements DurableKeyValueStore {
    private static final long CACHE_BYTES = 64 << 20;
    private static final int ENTRIES_WORTH_A_THREAD = 10_000;
    private static final double BLOOM_BITS_PER_KEY = 10;

    private final Path folder;

    private final LRUCache cache;
    private final BloomFilter filter;
    private final Options options;
    private RocksDB db;
    private volatile boolean damaged;
    private volatile boolean diskWasFull;
    private volatile @Nullable AsyncStateCommit asyncCommit;

    private RocksDbStore(Path folder, ProgressListener progress) throws IOException, RocksDBException {
        this.folder = folder;

        // In the temporary folder, each kill -9 would leave another copy of the library behind.
        NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
        cache = new LRUCache(CACHE_BYTES);
        filter = new BloomFilter(BLOOM_BITS_PER_KEY);
        options = new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                // Commits are large and all over the key space, so levels would rewrite them more often.
                .setCompactionStyle(CompactionStyle.UNIVERSAL)
                .setLevel0FileNumCompactionTrigger(6)
                .setKeepLogFileNum(3)
                .setTableFormatConfig(
                        new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
        try {
            db = RocksDB.open(options, database().toString());
        } catch (RocksDBException e) {
            if (!isDamage(e)) {
                throw e;
            }
            progress.note("The state in " + folder + " is damaged (" + e.getMessage() + "), so it is made again.");
            discard();
            db = RocksDB.open(options, database().toString());
        }
    }

    public static RocksDbStore open(Path folder, ProgressListener progress) {
        try {
            return new RocksDbStore(folder, progress);
        } catch (IOException | RocksDBException e) {
            throw LocalStateFolder.cannotOpen(folder, e);
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        AsyncStateCommit writing = asyncCommit;
        Entry flying = writing == null || writing.isWritten() ? null : writing.firstFrom(key);
        try {
            return flying != null && Arrays.equals(flying.key(), key) ? flying.value() : db.get(key);
        } catch (RocksDBException e) {
            throw recoverFrom(e);
        }
    }

    @Override
    public List<Entry> entries(byte[] from, byte[] to, int limit) {
        if (asyncCommit != null && (asyncCommit.isWritten() || asyncCommit.touches(from, to))) {
            awaitDurable();
        }
        List<Entry> found = new ArrayList<>();
        try (Slice bound = new Slice(to);
                ReadOptions bounded = new ReadOptions().setIterateUpperBound(bound);
                RocksIterator entries = db.newIterator(bounded)) {
            for (entries.seek(from); found.size() < limit && entries.isValid(); entries.next()) {
                found.add(new Entry(entries.key(), entries.value()));
            }
            entries.status();
        } catch (RocksDBException e) {
            throw recoverFrom(e);
        }
        return found;
    }

    /** A large commit is written while the stream goes on. */
    @Override
    public void commit(List<Entry> changes) {
        awaitDurable();
        if (changes.size() < ENTRIES_WORTH_A_THREAD) {
            write(changes);
        } else {
            asyncCommit = new AsyncStateCommit(changes, () -> write(changes));
        }
    }

    @Override
    public void awaitDurable() {
        try {
            if (asyncCommit != null) {
                asyncCommit.await();
            }
        } finally {
            asyncCommit = null;
        }
    }

    @Override
    public void clear() {
        abandonAsyncCommit();
        db.close();
        try {
            discard();
            db = RocksDB.open(options, database().toString());
        } catch (IOException | RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public void recoverFromFailure() {
        if (damaged) {
            clear();
            damaged = false;
        }
        if (diskWasFull) {
            // RocksDB refuses every write after a failed one, until it is opened again.
            abandonAsyncCommit();
            db.close();
            try {
                db = RocksDB.open(options, database().toString());
            } catch (RocksDBException e) {
                throw recoverFrom(e);
            }
            diskWasFull = false;
        }
    }

    @Override
    public void close() {
        try (cache;
                filter;
                options) {
            abandonAsyncCommit();
            if (damaged) {
                clear();
            }
            db.close();
        }
    }

    @Override
    public String toString() {
        return folder.toString();
    }

    /** As one sorted file, which RocksDB adopts atomically: no log, no memory table, and nothing to replay. */
    private void write(List<Entry> changes) {
        Path file = folder.resolve("commit.sst");
        try (EnvOptions env = new EnvOptions();
                SstFileWriter writer = new SstFileWriter(env, options);
                IngestExternalFileOptions move = new IngestExternalFileOptions().setMoveFiles(true)) {
            // After a crash, this name may be a second link to a file of the database.
            Files.deleteIfExists(file);
            writer.open(file.toString());
            for (Entry change : changes) {
                if (change.value() != null) {
                    writer.put(change.key(), change.value());
                } else {
                    writer.delete(change.key());
                }
            }
            writer.finish();
            db.ingestExternalFile(List.of(file.toString()), move);
        } catch (IOException e) {
            throw failure(e);
        } catch (RocksDBException e) {
            throw recoverFrom(e);
        }
    }

    /** Waits for it, but only as a crash would: whether it lands does not matter. */
    private void abandonAsyncCommit() {
        if (asyncCommit != null) {
            asyncCommit.awaitEnd();
            asyncCommit = null;
        }
    }

    /** The rename makes it atomic. */
    private void discard() throws IOException {
        FileLocation discarded =
                FileLocation.of(folder.resolve("rocksdb.discarded").toFile());
        discarded.deleteRecursively();
        Files.move(database(), discarded.file().toPath());
        discarded.deleteRecursively();
    }

    private Path database() {
        return folder.resolve("rocksdb");
    }

    private static boolean isDamage(RocksDBException e) {
        // A missing file is reported as an I/O error.
        return (e.getStatus() != null && e.getStatus().getCode() == Status.Code.Corruption)
                || String.valueOf(e.getMessage()).contains("No such file");
    }

    /** Damage that shows only in use ends the session. The next empties the state, once no thread is reading it. */
    private OpenrecException recoverFrom(RocksDBException cause) {
        if (cause.getStatus() != null && cause.getStatus().getSubCode() == Status.SubCode.NoSpace) {
            diskWasFull = true;
            return new OutageException("Cannot write to the state folder " + folder + ": No space left on device");
        }
        if (!isDamage(cause)) {
            return failure(cause);
        }
        damaged = true;
        return new OutageException("The state in " + folder + " is damaged, so it is made again", cause);
    }

    private OpenrecException failure(Exception cause) {
        return LocalStateFolder.failure(folder, cause);
    }
}
