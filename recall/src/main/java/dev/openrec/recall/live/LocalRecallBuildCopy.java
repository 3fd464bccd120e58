package dev.openrec.recall.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.model.SimilarAndHotItemLookup;
import dev.openrec.recall.store.RecallBuildReader;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A copy of a recall build in a local database, so that a large model does not have to fit in the heap. */
final class LocalRecallBuildCopy implements AutoCloseable {
    private static final long COMMIT_BYTES = 16 << 20;
    private static final int ENTRY_BYTES = 100;

    private final Path folder;
    private final DurableKeyValueStore entries;
    private final RecallModelSource.Loaded loaded;
    private final List<DurableKeyValueStore.Entry> batch = new ArrayList<>();
    private long batchBytes;
    private volatile boolean damaged;

    private LocalRecallBuildCopy(String build, Path folder, Function<Path, DurableKeyValueStore> openStore)
            throws IOException {
        this.folder = folder;
        this.entries = openStore.apply(Files.createDirectories(folder));
        this.loaded = new RecallModelSource.Loaded(build, new SimilarAndHotItemLookup(this::get));
    }

    /** Copies the build into {@code folder}. Throws {@link CancellationException} once {@code cancelled} is true. */
    static LocalRecallBuildCopy load(
            RecallBuildReader build,
            Path folder,
            Function<Path, DurableKeyValueStore> openStore,
            BooleanSupplier cancelled)
            throws IOException {
        LocalRecallBuildCopy local = new LocalRecallBuildCopy(build.id(), folder, openStore);
        try {
            build.packInto(new SimilarAndHotItemLookup.Packer((key, value) -> {
                if (cancelled.getAsBoolean()) {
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
