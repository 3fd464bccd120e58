package dev.openrec.stream.recall;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.recall.Model;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.recall.Build;
import dev.openrec.stream.run.Models;
import dev.openrec.stream.state.KeyValues;
import dev.openrec.stream.state.RocksState;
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
final class LocalModel implements AutoCloseable {
    private static final long COMMIT_BYTES = 16 << 20;
    private static final int ENTRY_BYTES = 100;

    private final Path folder;
    private final RocksState entries;
    private final Models.Loaded loaded;
    private final List<KeyValues.Entry> batch = new ArrayList<>();
    private long batchBytes;
    private volatile boolean damaged;

    private LocalModel(String build, Path folder) throws IOException {
        this.folder = folder;
        this.entries = RocksState.open(Files.createDirectories(folder), Progress.SILENT);
        this.loaded = new Models.Loaded(build, new Model(this::get));
    }

    /** Gives up with a {@link CancellationException} once it is {@code unwanted}. */
    static LocalModel load(Build build, Path folder, BooleanSupplier unwanted) throws IOException {
        LocalModel local = new LocalModel(build.id(), folder);
        try {
            build.packInto(new Model.Packer((key, value) -> {
                if (unwanted.getAsBoolean()) {
                    throw new CancellationException();
                }
                local.add(new KeyValues.Entry(key.getBytes(UTF_8), value), key.length() + value.length);
            }));
            local.commit();
            local.entries.awaitDurable();
            return local;
        } catch (RuntimeException e) {
            local.close();
            throw e;
        }
    }

    Models.Loaded loaded() {
        return loaded;
    }

    boolean isDamaged() {
        return damaged;
    }

    @Override
    public void close() throws IOException {
        entries.close();
        Location.of(folder.toFile()).deleteAll();
    }

    private byte @Nullable [] get(String key) {
        try {
            return entries.get(key.getBytes(UTF_8));
        } catch (OutageException e) {
            damaged = true;
            throw e;
        }
    }

    private void add(KeyValues.Entry entry, long bytes) {
        batch.add(entry);
        batchBytes += ENTRY_BYTES + bytes;
        if (batchBytes >= COMMIT_BYTES) {
            commit();
        }
    }

    private void commit() {
        if (!batch.isEmpty()) {
            entries.commit(batch.stream()
                    .sorted(Comparator.comparing(KeyValues.Entry::key, Arrays::compareUnsigned))
                    .toList());
        }
        batch.clear();
        batchBytes = 0;
    }
}
