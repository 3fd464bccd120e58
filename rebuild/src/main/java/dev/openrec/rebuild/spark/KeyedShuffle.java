package dev.openrec.rebuild.spark;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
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
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Brings small records together by a key, and sorts each key's by a number.
 *
 * <p>Spark's cost is mostly for each row, so a task gathers records in memory and hands it sorted runs of them. Spark
 * sorts the runs by key and first record, and spills if it must. A run is unpacked only when its first record is due,
 * so a key with millions of records takes no more memory than the runs that overlap.
 */
public final class KeyedShuffle {
    private static final int RUN_BYTES = 16 << 10;
    private static final long MAX_BUFFER_BYTES = 64 << 20;
    private static final int RECORD_OVERHEAD_BYTES = 32;
    private static final int KEY_OVERHEAD_BYTES = 200;

    /** A record is sorted as one long: its order, and in the low bits where it is. */
    private static final int INDEX_BITS = 24;

    /** Every order is from 0 to this. */
    public static final long MAX_ORDER = Long.MAX_VALUE >> INDEX_BITS;

    private static final String KEY = "key";
    private static final String FIRST = "first";
    private static final StructType RUNS = new StructType()
            .add(KEY, DataTypes.StringType)
            .add(FIRST, DataTypes.LongType)
            .add("records", DataTypes.BinaryType);

    /** Gives the records that one input makes. */
    public interface Emitter<T> extends Serializable {
        void emit(T input, Collector records);
    }

    public interface Collector {
        void add(String key, long order, byte[] record);
    }

    /** Its records can be read until the next group is asked for. */
    public record Group(String key, PeekingIterator<byte[]> records) {}

    private KeyedShuffle() {}

    /** In order of key within a partition. */
    public static <T> JavaRDD<Group> groupAndSort(SparkCluster cluster, JavaRDD<T> input, Emitter<T> emitter) {
        Dataset<Row> runs = cluster.frameOf(input.mapPartitions(inputs -> new RunWriter<>(inputs, emitter)), RUNS);
        return SparkCluster.rowsOf(cluster.repartitionAndSort(runs, col(KEY), col(FIRST)))
                .mapPartitions(sorted -> PeekingIterator.groupAdjacent(
                        PeekingIterator.mapping(sorted, SortedRun::new),
                        run -> run.key,
                        ofKey -> new Group(ofKey.peek().key, new RunMerger(ofKey))));
    }

    private static final class RunWriter<T> extends PeekingIterator<SparkRow> implements Collector {
        /** Every core may be gathering. */
        private final long room = Math.min(
                MAX_BUFFER_BYTES,
                Runtime.getRuntime().maxMemory() / 8 / Runtime.getRuntime().availableProcessors());

        private final Iterator<T> inputs;
        private final Emitter<T> emitter;
        private final List<byte[]> records = new ArrayList<>();
        private final Map<String, KeyIndex> byKey = new HashMap<>();
        private long bytes;
        private Iterator<KeyIndex> keys = Collections.emptyIterator();
        private KeyIndex current = new KeyIndex("");

        RunWriter(Iterator<T> inputs, Emitter<T> emitter) {
            this.inputs = inputs;
            this.emitter = emitter;
        }

        @Override
        public void add(String key, long order, byte[] record) {
            if (records.isEmpty() || records.get(records.size() - 1) != record) {
                records.add(record);
                bytes += RECORD_OVERHEAD_BYTES + record.length;
            }
            KeyIndex places = byKey.computeIfAbsent(key, KeyIndex::new);
            bytes += 2 * Long.BYTES + (places.size == 0 ? KEY_OVERHEAD_BYTES + key.length() : 0);
            places.add(order << INDEX_BITS | (records.size() - 1));
        }

        @Override
        protected @Nullable SparkRow computeNext() {
            if (current.taken == current.size) {
                if (!keys.hasNext() && !gather()) {
                    return null;
                }
                current = keys.next();
                Arrays.sort(current.all, 0, current.size);
            }
            long first = current.all[current.taken] >> INDEX_BITS;
            ByteWriter run = new ByteWriter(Math.min(RUN_BYTES, 100 * (current.size - current.taken)));
            while (current.taken < current.size && run.size() < RUN_BYTES) {
                long place = current.all[current.taken++];
                run.number((place >> INDEX_BITS) - first).sized(records.get((int) (place % (1 << INDEX_BITS))));
            }
            return SparkRow.of(current.key, first, run.toBytes());
        }

        /** Returns whether there was anything. */
        private boolean gather() {
            records.clear();
            byKey.clear();
            bytes = 0;
            while (bytes < room && inputs.hasNext()) {
                emitter.emit(inputs.next(), this);
            }
            keys = byKey.values().iterator();
            return keys.hasNext();
        }
    }

    /** Those of one key's gathered records. */
    private static final class KeyIndex {
        final String key;
        long[] all = new long[8];
        int size;
        int taken;

        KeyIndex(String key) {
            this.key = key;
        }

        void add(long place) {
            all = size < all.length ? all : Arrays.copyOf(all, 2 * size);
            all[size++] = place;
        }
    }

    private static final class SortedRun implements Comparable<SortedRun> {
        final String key;
        private final long first;
        private final ByteReader records;

        /** Of the next record. */
        private long order;

        SortedRun(SparkRow row) {
            key = row.getString(0);
            first = row.getLong(1);
            records = new ByteReader(row.getBinary(2));
            order = first + records.number();
        }

        /** The run stays among the open ones if it has more. */
        byte[] take(PriorityQueue<SortedRun> open) {
            byte[] record = requireNonNull(records.sized());
            if (records.hasMore()) {
                order = first + records.number();
                open.add(this);
            }
            return record;
        }

        @Override
        public int compareTo(SortedRun other) {
            return Long.compare(order, other.order);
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
            boolean opens =
                    unopened.hasNext() && (open.isEmpty() || unopened.peek().compareTo(open.peek()) < 0);
            SortedRun least = opens ? unopened.next() : open.poll();
            return least == null ? null : least.take(open);
        }
    }
}
