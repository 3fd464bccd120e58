package dev.openrec.rebuild.spark;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.files.PeekingIterator;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Groups small records by a key on Spark, and sorts the records of each key by a number, their order.
 *
 * <p>Spark's shuffle cost is mostly per row. Each task therefore buffers records, and hands Spark one row for each
 * sorted run of a key's records. Spark sorts the runs by key and first order, and spills if it must. The reader unpacks
 * a run only when the run's first record is due, so even a key with millions of records needs memory only for the runs
 * that overlap.
 */
public final class KeyedShuffle {
    private static final int RUN_BYTES = 16 << 10;
    private static final long MAX_BUFFER_BYTES = 64 << 20;
    private static final int RECORD_OVERHEAD_BYTES = 32;
    private static final int KEY_OVERHEAD_BYTES = 200;

    /** A buffered record is sorted as one long: its order in the high bits, and its buffer index in these low bits. */
    private static final int INDEX_BITS = 24;

    /** A record's order must be between 0 and this value. */
    public static final long MAX_ORDER = Long.MAX_VALUE >> INDEX_BITS;

    private static final String KEY = "key";
    private static final String FIRST_ORDER = "first";
    private static final StructType RUNS = new StructType()
            .add(KEY, DataTypes.StringType)
            .add(FIRST_ORDER, DataTypes.LongType)
            .add("records", DataTypes.BinaryType);

    /** Turns one input element into any number of keyed records. */
    public interface Emitter<T> extends Serializable {
        void emit(T input, Collector records);
    }

    public interface Collector {
        void add(String key, long order, byte[] record);
    }

    /** The sorted records of one key. They can be read until the next group is requested. */
    public record Group(String key, PeekingIterator<byte[]> records) {}

    private KeyedShuffle() {}

    /** The groups of each partition come in order of key. */
    public static <T> JavaRDD<Group> groupAndSort(BatchSparkSession cluster, JavaRDD<T> input, Emitter<T> emitter) {
        JavaRDD<SparkInternalRow> runs =
                input.mapPartitions(inputs -> new RunWriter<>(inputs, emitter, bufferBytesPerTask()));
        return cluster.repartitionAndSort(cluster.frameOf(runs, RUNS), col(KEY), col(FIRST_ORDER))
                .mapPartitions(KeyedShuffle::mergeRuns);
    }

    /** The runs must be sorted by key and then by first order. */
    static Iterator<Group> mergeRuns(Iterator<SparkInternalRow> sortedRuns) {
        return PeekingIterator.groupAdjacent(
                PeekingIterator.mapping(sortedRuns, SortedRun::new),
                run -> run.key,
                runs -> new Group(runs.peek().key, new RunMerger(runs)));
    }

    /** The buffers of all cores together take at most an eighth of the heap. */
    private static long bufferBytesPerTask() {
        Runtime runtime = Runtime.getRuntime();
        return Math.min(MAX_BUFFER_BYTES, runtime.maxMemory() / 8 / runtime.availableProcessors());
    }

    /** Fills a buffer from the input, hands the buffer out as sorted runs, and repeats until the input ends. */
    static final class RunWriter<T> extends PeekingIterator<SparkInternalRow> implements Collector {
        private final Iterator<T> inputs;
        private final Emitter<T> emitter;
        private final long maxBytes;
        private final List<byte[]> records = new ArrayList<>();
        private final Map<String, KeyIndex> byKey = new HashMap<>();
        private long bytes;
        private Iterator<KeyIndex> keys = Collections.emptyIterator();
        private KeyIndex current = new KeyIndex("");

        RunWriter(Iterator<T> inputs, Emitter<T> emitter, long maxBytes) {
            this.inputs = inputs;
            this.emitter = emitter;
            this.maxBytes = maxBytes;
        }

        @Override
        public void add(String key, long order, byte[] record) {
            // A record that is added under several keys in a row is buffered once.
            if (records.isEmpty() || records.get(records.size() - 1) != record) {
                records.add(record);
                bytes += RECORD_OVERHEAD_BYTES + record.length;
            }
            KeyIndex index = byKey.computeIfAbsent(key, KeyIndex::new);
            bytes += 2 * Long.BYTES + (index.size == 0 ? KEY_OVERHEAD_BYTES + key.length() : 0);
            index.add(order << INDEX_BITS | (records.size() - 1));
        }

        @Override
        protected @Nullable SparkInternalRow computeNext() {
            if (current.written == current.size) {
                if (!keys.hasNext() && !refillBuffer()) {
                    return null;
                }
                current = keys.next();
                Arrays.sort(current.entries, 0, current.size);
            }
            long firstOrder = current.entries[current.written] >> INDEX_BITS;
            ByteWriter run = new ByteWriter(Math.min(RUN_BYTES, 100 * (current.size - current.written)));
            while (current.written < current.size && run.size() < RUN_BYTES) {
                long entry = current.entries[current.written++];
                run.number((entry >> INDEX_BITS) - firstOrder).sized(records.get((int) (entry % (1 << INDEX_BITS))));
            }
            return SparkInternalRow.of(current.key, firstOrder, run.toBytes());
        }

        /** Returns false if the input has no more records. */
        private boolean refillBuffer() {
            records.clear();
            byKey.clear();
            bytes = 0;
            while (bytes < maxBytes && inputs.hasNext()) {
                emitter.emit(inputs.next(), this);
            }
            keys = byKey.values().iterator();
            return keys.hasNext();
        }
    }

    /** The order and buffer index of each buffered record of one key. */
    private static final class KeyIndex {
        final String key;
        long[] entries = new long[8];
        int size;
        int written;

        KeyIndex(String key) {
            this.key = key;
        }

        void add(long entry) {
            entries = size < entries.length ? entries : Arrays.copyOf(entries, 2 * size);
            entries[size++] = entry;
        }
    }

    private static final class SortedRun implements Comparable<SortedRun> {
        final String key;
        private final long firstOrder;
        private final ByteReader records;
        private long nextOrder;

        SortedRun(SparkInternalRow row) {
            key = row.getString(0);
            firstOrder = row.getLong(1);
            records = new ByteReader(row.getBinary(2));
            nextOrder = firstOrder + records.number();
        }

        /** Returns the next record, and puts this run back in the queue if it has more. */
        byte[] take(PriorityQueue<SortedRun> open) {
            byte[] record = requireNonNull(records.sized());
            if (records.hasMore()) {
                nextOrder = firstOrder + records.number();
                open.add(this);
            }
            return record;
        }

        @Override
        public int compareTo(SortedRun other) {
            return Long.compare(nextOrder, other.nextOrder);
        }
    }

    private static final class RunMerger extends PeekingIterator<byte[]> {
        private final PeekingIterator<SortedRun> unopened;
        private final PriorityQueue<SortedRun> open = new PriorityQueue<>();

        RunMerger(PeekingIterator<SortedRun> unopened) {
            this.unopened = unopened;
        }

        @Override
        protected byte @Nullable [] computeNext() {
            boolean unopenedIsDue =
                    unopened.hasNext() && (open.isEmpty() || unopened.peek().compareTo(open.peek()) < 0);
            SortedRun least = unopenedIsDue ? unopened.next() : open.poll();
            return least == null ? null : least.take(open);
        }
    }
}
