package dev.openrec.history.files;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Merges values that have equal keys: in a map up to a memory limit, and in an external sort beyond it. */
public final class SpillingAggregator<K, V> implements AutoCloseable {
    /**
     * Says how values are grouped, merged and serialized.
     *
     * @param heapBytes estimates the heap that a value and its map entry take
     * @param writer must write the key first, so that values with equal keys sort together
     */
    public record Aggregation<K, V>(
            Function<V, K> key,
            BinaryOperator<V> merge,
            ToIntFunction<V> heapBytes,
            BiConsumer<V, ByteWriter> writer,
            Function<ByteReader, V> reader) {}

    private final File scratch;
    private final long memoryBytes;
    private final Aggregation<K, V> aggregation;

    private final Map<K, V> inMemory = new HashMap<>();
    private long usedBytes;
    private @Nullable ExternalSort spilled;

    public SpillingAggregator(File scratch, long memoryBytes, Aggregation<K, V> aggregation) {
        this.scratch = scratch;
        this.memoryBytes = memoryBytes;
        this.aggregation = aggregation;
    }

    public void add(V value) {
        int keysBefore = inMemory.size();
        inMemory.merge(aggregation.key().apply(value), value, aggregation.merge());
        if (inMemory.size() > keysBefore) {
            usedBytes += aggregation.heapBytes().applyAsInt(value);
            if (usedBytes > memoryBytes) {
                spill();
            }
        }
    }

    public boolean hasSpilled() {
        return spilled != null;
    }

    /** Returns one value for each key, in any order. Nothing may be added afterwards. */
    public Iterator<V> finish() {
        return hasSpilled() ? finishSorted() : inMemory.values().iterator();
    }

    /** Returns one value for each key, in the order of the serialized keys. This always goes through the disk. */
    public Iterator<V> finishSorted() {
        try {
            return new MergingIterator(spill().sorted());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(spilled);
    }

    private ExternalSort spill() {
        try {
            if (spilled == null) {
                spilled = new ExternalSort(scratch);
            }
            for (V value : inMemory.values()) {
                ByteWriter entry = new ByteWriter();
                aggregation.writer().accept(value, entry);
                spilled.add(entry.toBytes());
            }
            inMemory.clear();
            usedBytes = 0;
            return spilled;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class MergingIterator implements Iterator<V> {
        private final Iterator<byte[]> entries;
        private @Nullable V ahead;

        MergingIterator(Iterator<byte[]> entries) {
            this.entries = entries;
            this.ahead = read();
        }

        @Override
        public boolean hasNext() {
            return ahead != null;
        }

        @Override
        public V next() {
            if (ahead == null) {
                throw new NoSuchElementException();
            }
            V merged = ahead;
            K key = aggregation.key().apply(merged);
            for (ahead = read(); ahead != null && key.equals(aggregation.key().apply(ahead)); ahead = read()) {
                merged = aggregation.merge().apply(merged, ahead);
            }
            return merged;
        }

        private @Nullable V read() {
            return entries.hasNext() ? aggregation.reader().apply(new ByteReader(entries.next())) : null;
        }
    }
}
