package dev.openrec.recall.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.model.RecallModel;
import dev.openrec.recall.store.StoredRecallBuild;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A build in a database of its own on the local disk, so that its size does not count against the heap. */
final class DiskBackedRecallModel implements AutoCloseable {
    private static final long COMMIT_BYTES = 16 << 20;
    private static final int ENTRY_BYTES = 100;

    private final Path folder;
    private final RocksDbStore entries;
    private final RecallModelSource.Loaded loaded;
    private final List<DurableKeyValueStore.Entry> batch = new ArrayList<>();
    private long batchBytes;
    private volatile boolean damaged;

    private DiskBackedRecallModel(String build, Path folder) throws IOException {
        this.folder = folder;
        this.entries = RocksDbStore.open(Files.createDirectories(folder), ProgressListener.SILENT);
        this.loaded = new RecallModelSource.Loaded(build, new RecallModel(this::get));
    }

    /** Gives up with a {@link CancellationException} once it is {@code unwanted}. */
    static DiskBackedRecallModel load(StoredRecallBuild build, Path folder, BooleanSupplier unwanted)
            throws IOException {
        DiskBackedRecallModel local = new DiskBackedRecallModel(build.id(), folder);
        try {
            build.packInto(new RecallModel.Packer((key, value) -> {
                if (unwanted.getAsBoolean()) {
                    throw new CancellationException();
                }
                local.add(new DurableKeyValueStore.Entry(key.getBytes(UTF_8), value), key.length() + value.length);
            }));
            local.commit();
            local.entries.awaitDurable();
            return local;
        } catch (RuntimeException e) {
            local.close();
            throw e;
        }
    }

    RecallModelSource.Loaded loaded() {
        return loaded;
    }

    boolean isDamaged() {
        return damaged;
    }

    @Override
    public void close() throws IOException {
        entries.close();
        FileLocation.of(folder.toFile()).deleteRecursively();
    }

    private byte @Nullable [] get(String key) {
        try {
            return entries.get(key.getBytes(UTF_8));
        } catch (OutageException e) {
            damaged = true;
            throw e;
        }
    }

    private void add(DurableKeyValueStore.Entry entry, long bytes) {
        batch.add(entry);
        batchBytes += ENTRY_BYTES + bytes;
        if (batchBytes >= COMMIT_BYTES) {
            commit();
        }
    }

    private void commit() {
        if (!batch.isEmpty()) {
            entries.commit(batch.stream()
                    .sorted(Comparator.comparing(DurableKeyValueStore.Entry::key, Arrays::compareUnsigned))
                    .toList());
        }
        batch.clear();
        batchBytes = 0;
    }
}
