package dev.openrec.datasets.export;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.generation.GenerationSnapshots;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;

/**
 * Builds and encodes snapshots on all cores, and passes them on in the order in which they are stored. It holds only a
 * few small batches for each core in memory.
 *
 * @param encoder converts one batch of snapshots, and is called on several threads at once
 * @param sink is called on the caller's thread
 */
record ParallelSnapshotReader<T>(IOFunction<List<byte[]>, T> encoder, IOConsumer<T> sink) {
    private static final int SNAPSHOTS_PER_BATCH = 64;
    private static final int BATCHES_PER_CORE = 4;

    void read(List<GenerationSnapshots.Part> parts) throws IOException {
        int cores = Runtime.getRuntime().availableProcessors();
        ExecutorService threads = Executors.newFixedThreadPool(cores);
        try {
            for (GenerationSnapshots.Part part : parts) {
                try (GenerationSnapshots.PartReader reader = part.open()) {
                    readPart(reader, threads, BATCHES_PER_CORE * cores);
                }
            }
        } catch (CompletionException e) {
            throw OpenrecException.ofFailedTask("Cannot build a snapshot", e);
        } finally {
            threads.shutdown();
        }
    }

    private void readPart(GenerationSnapshots.PartReader reader, ExecutorService threads, int maxPending)
            throws IOException {
        Deque<CompletableFuture<T>> pending = new ArrayDeque<>();
        try {
            for (List<Supplier<byte[]>> batch = nextBatch(reader); !batch.isEmpty(); batch = nextBatch(reader)) {
                pending.add(encode(batch, threads));
                if (pending.size() >= maxPending) {
                    sink.accept(pending.remove().join());
                }
            }
            while (!pending.isEmpty()) {
                sink.accept(pending.remove().join());
            }
        } finally {
            // After a failure, the other batches must end before their reader is closed.
            pending.forEach(batch -> batch.handle((result, failure) -> true).join());
        }
    }

    private CompletableFuture<T> encode(List<Supplier<byte[]>> batch, ExecutorService threads) {
        return CompletableFuture.supplyAsync(
                () -> encoder.asFunction()
                        .apply(batch.stream().map(Supplier::get).toList()),
                threads);
    }

    private static List<Supplier<byte[]>> nextBatch(GenerationSnapshots.PartReader reader) {
        List<Supplier<byte[]>> batch = new ArrayList<>();
        while (batch.size() < SNAPSHOTS_PER_BATCH) {
            Supplier<byte[]> snapshot = reader.next();
            if (snapshot == null) {
                break;
            }
            batch.add(snapshot);
        }
        return batch;
    }
}
