package dev.openrec.runner.state;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** Writes sorted entries to SST files of bounded size, since RocksDB builds each file's index and filter in memory. */
final class RollingSstWriter implements AutoCloseable {
    private static final long MAX_BYTES_PER_FILE = 256 << 20;
    private static final int BUFFER_BYTES = 4 << 10;

    private final ByteBuffer keyBuffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer valueBuffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final Options options;
    private final Path folder;
    private final EnvOptions env = new EnvOptions();
    private final List<String> files = new ArrayList<>();
    private @Nullable SstFileWriter writer;
    private long bytes;

    RollingSstWriter(Options options, Path folder) {
        this.options = options;
        this.folder = folder;
    }

    void put(byte[] key, byte[] value) throws RocksDBException {
        if (writer == null) {
            String file = folder.resolve(UUID.randomUUID() + ".sst").toString();
            files.add(file);
            writer = new SstFileWriter(env, options);
            writer.open(file);
            bytes = 0;
        }
        if (key.length + value.length <= BUFFER_BYTES) {
            // Direct buffers spare JNI two allocations and copies for each entry.
            writer.put(
                    keyBuffer.clear().put(key).flip(),
                    valueBuffer.clear().put(value).flip());
        } else {
            writer.put(key, value);
        }
        bytes += key.length + value.length;
        if (bytes >= MAX_BYTES_PER_FILE) {
            finishFile();
        }
    }

    /** Returns the paths of the files, which are none if no entry was written. */
    List<String> finish() throws RocksDBException {
        finishFile();
        return files;
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
        env.close();
    }

    private void finishFile() throws RocksDBException {
        try (SstFileWriter open = writer) {
            writer = null;
            if (open != null) {
                open.finish();
            }
        }
    }
}
