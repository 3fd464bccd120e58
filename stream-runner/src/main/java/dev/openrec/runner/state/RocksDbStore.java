package dev.openrec.runner.state;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.ParallelTasks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;

/** The light engine's RocksDB database, in a {@link LocalStateFolder} that this process has locked. */
public final class RocksDbStore implements DurableKeyValueStore {
    private static final long CACHE_BYTES = 64 << 20;
    private static final int MIN_ENTRIES_FOR_ASYNC_COMMIT = 10_000;
    private static final double BLOOM_BITS_PER_KEY = 10;

    private final Path folder;
    private final LRUCache cache;
    private final BloomFilter filter;
    private final Options options;
    private final SstFileIngester ingester;
    private RocksDB db;
    private volatile boolean damaged;
    private volatile boolean diskWasFull;
    private volatile @Nullable AsyncCommit asyncCommit;

    /** A commit that another thread is writing. Until it is written, its changes are read from this sorted list. */
    private record AsyncCommit(List<Entry> changes, Future<Boolean> writing, AtomicBoolean written) {
        /** The first change at or after the key. */
        @Nullable
        Entry firstFrom(byte[] key) {
            int found = Collections.binarySearch(
                    changes, new Entry(key, null), Comparator.comparing(Entry::key, Arrays::compareUnsigned));
            int index = found >= 0 ? found : -found - 1;
            return index < changes.size() ? changes.get(index) : null;
        }

        boolean touches(byte[] from, byte[] to) {
            Entry first = firstFrom(from);
            return first != null && Arrays.compareUnsigned(first.key(), to) < 0;
        }
    }

    private RocksDbStore(Path folder, ProgressListener progress) throws IOException, RocksDBException {
        this.folder = folder;

        // Unpack the native library here: in the temporary folder, each kill -9 would leave another copy.
        NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
        cache = new LRUCache(CACHE_BYTES);
        filter = new BloomFilter(BLOOM_BITS_PER_KEY);
        options = new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                // Commits are large and span all keys, so leveled compaction would rewrite them more often.
                .setCompactionStyle(CompactionStyle.UNIVERSAL)
                .setLevel0FileNumCompactionTrigger(6)
                .setKeepLogFileNum(3)
                .setTableFormatConfig(
                        new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
        ingester = new SstFileIngester(folder, options, this::recordFailure);
        ingester.deleteLoadFolder();
        try {
            db = RocksDB.open(options, database().toString());
        } catch (RocksDBException e) {
            if (!isDamage(e)) {
                throw e;
            }
            progress.warn("The state in " + folder + " is damaged (" + e.getMessage() + "), so it is made again.");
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
        AsyncCommit commit = asyncCommit;
        Entry unwritten = commit == null || commit.written().get() ? null : commit.firstFrom(key);
        try {
            return unwritten != null && Arrays.equals(unwritten.key(), key) ? unwritten.value() : db.get(key);
        } catch (RocksDBException e) {
            throw recordFailure(e);
        }
    }

    @Override
    public List<Entry> entries(byte[] from, byte[] to, int limit) {
        if (asyncCommit != null && (asyncCommit.written().get() || asyncCommit.touches(from, to))) {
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
            throw recordFailure(e);
        }
        return found;
    }

    /** A large commit is written in the background. */
    @Override
    public void commit(List<Entry> changes) {
        awaitDurable();
        if (changes.size() < MIN_ENTRIES_FOR_ASYNC_COMMIT) {
            write(changes);
        } else {
            AtomicBoolean written = new AtomicBoolean();
            Future<Boolean> writing = ParallelTasks.start(() -> {
                write(changes);
                written.set(true);
                return true;
            });
            asyncCommit = new AsyncCommit(changes, writing, written);
        }
    }

    @Override
    public void load(List<SortedRun> runs) {
        awaitDurable();
        try {
            ingester.ingestRuns(db, runs);
        } catch (IOException e) {
            throw LocalStateFolder.failure(folder, e);
        } catch (RocksDBException e) {
            throw recordFailure(e);
        }
    }

    /** Reads the range's files into the page cache, in the background. */
    @Override
    public void prefetch(byte[] from, byte[] to) {
        List<Path> files = db.getLiveFilesMetaData().stream()
                .filter(file -> Arrays.compareUnsigned(file.largestKey(), from) >= 0
                        && Arrays.compareUnsigned(file.smallestKey(), to) < 0)
                .sorted(Comparator.comparing(LiveFileMetaData::smallestKey, Arrays::compareUnsigned))
                .map(file -> Path.of(file.path(), file.fileName()))
                .toList();
        // A failure, such as for a file that compaction has deleted, only ends the prefetch.
        var unused = ParallelTasks.start(() -> {
            for (Path file : files) {
                SstFileIngester.readIntoPageCache(file);
            }
            return files;
        });
    }

    @Override
    public void awaitDurable() {
        try {
            if (asyncCommit != null) {
                ParallelTasks.resultOf(asyncCommit.writing());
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
            throw LocalStateFolder.failure(folder, e);
        }
    }

    /** Swaps in the database of a closed store on the same file system. The old database is left in that store's folder. */
    public void replaceWithDatabaseIn(Path other) {
        abandonAsyncCommit();
        db.close();
        try {
            Files.move(database(), other.resolve("replaced"));
            Files.move(other.resolve(database().getFileName()), database());
            db = RocksDB.open(options, database().toString());
        } catch (IOException | RocksDBException e) {
            throw LocalStateFolder.failure(folder, e);
        }
        damaged = false;
        diskWasFull = false;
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
                throw recordFailure(e);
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

    private void write(List<Entry> changes) {
        try {
            ingester.ingestChanges(db, changes);
        } catch (IOException e) {
            throw LocalStateFolder.failure(folder, e);
        } catch (RocksDBException e) {
            throw recordFailure(e);
        }
    }

    /** Waits for the background commit to end. As after a crash, it does not matter whether it succeeded. */
    private void abandonAsyncCommit() {
        if (asyncCommit != null) {
            ParallelTasks.awaitQuietly(asyncCommit.writing());
            asyncCommit = null;
        }
    }

    /** Deletes the database. */
    private void discard() throws IOException {
        LocalStateFolder.deleteState(database());
    }

    private Path database() {
        return folder.resolve(LocalStateFolder.ROCKSDB_FOLDER);
    }

    private static boolean isDamage(RocksDBException e) {
        // A missing file is reported as an I/O error.
        return (e.getStatus() != null && e.getStatus().getCode() == Status.Code.Corruption)
                || String.valueOf(e.getMessage()).contains("No such file");
    }

    /**
     * Records a full disk or corruption for {@link #recoverFromFailure}, which runs at the next attempt, when no thread
     * reads the database. Returns the exception that ends this attempt.
     */
    private OpenrecException recordFailure(RocksDBException cause) {
        if (cause.getStatus() != null && cause.getStatus().getSubCode() == Status.SubCode.NoSpace) {
            diskWasFull = true;
            return new OutageException("Cannot write to the state folder " + folder + ": No space left on device");
        }
        if (!isDamage(cause)) {
            return LocalStateFolder.failure(folder, cause);
        }
        damaged = true;
        return new OutageException("The state in " + folder + " is damaged, so it is made again", cause);
    }
}
