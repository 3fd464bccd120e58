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
import java.util.function.BinaryOperator;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Merges values that have equal keys: in a map while the map fits its memory limit, and in an external sort after that. */
public final class SpillingAggregator<K, V> implements AutoCloseable {
    /** Says how values are grouped, merged and serialized. */
    public interface Aggregation<K, V> {
        K keyOf(V value);

        V merge(V first, V second);

        /** Estimates the heap that the value and its map entry take. */
        int heapBytes(V value);

        /** Must write the key first, so that values with equal keys sort together. */
        void write(V value, ByteWriter out);

        V read(ByteReader in);
    }

    private final File scratch;
    private final long memoryBytes;
    private final Aggregation<K, V> aggregation;
    private final BinaryOperator<V> merge;
    private final Map<K, V> inMemory = new HashMap<>();
    private long usedBytes;
    private @Nullable ExternalSort spilled;

    public SpillingAggregator(File scratch, long memoryBytes, Aggregation<K, V> aggregation) {
        this.scratch = scratch;
        this.memoryBytes = memoryBytes;
        this.aggregation = aggregation;
        this.merge = aggregation::merge;
    }

    public void add(V value) {
        int keysBefore = inMemory.size();
        inMemory.merge(aggregation.keyOf(value), value, merge);
        if (inMemory.size() > keysBefore) {
            usedBytes += aggregation.heapBytes(value);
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
        if (spilled != null) {
            IOUtils.closeQuietly(spilled);
        }
    }

    private ExternalSort spill() {
        try {
            if (spilled == null) {
                spilled = new ExternalSort(scratch);
            }
            for (V value : inMemory.values()) {
                ByteWriter entry = new ByteWriter();
                aggregation.write(value, entry);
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
            K key = aggregation.keyOf(merged);
            for (ahead = read(); ahead != null && key.equals(aggregation.keyOf(ahead)); ahead = read()) {
                merged = aggregation.merge(merged, ahead);
            }
            return merged;
        }

        private @Nullable V read() {
            return entries.hasNext() ? aggregation.read(new ByteReader(entries.next())) : null;
        }
    }
}
