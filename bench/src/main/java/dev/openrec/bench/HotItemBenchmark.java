package dev.openrec.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyWrites;
import dev.openrec.core.store.EntityStateUpdater;
import dev.openrec.core.store.EventDelta;
import dev.openrec.core.store.StateStore;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the cost of an item's millionth event with that of its thousandth, when the item has every operator. It runs the
 * engines' shared code on the light engine's RocksDB, and gives each timed event an update of its own, as live traffic does.
 */
final class HotItemBenchmark {
    private static final List<String> OPERATORS = List.of(
            "'op':'count'",
            "'op':'count','by':'user'",
            "'op':'count','half_life':'3d'",
            "'op':'sum','of':'value'",
            "'op':'mean','of':'value'",
            "'op':'stddev','of':'value'",
            "'op':'min','of':'value'",
            "'op':'max','of':'value'",
            "'op':'distinct_count','of':'user'",
            "'op':'percentile','of':'value','p':90",
            "'op':'first','of':'user','k':20",
            "'op':'last','of':'user','k':20,'distinct':true",
            "'op':'top','of':'user','k':20",
            "'op':'time_since_last'",
            "'op':'ratio','of':['event_click_count','event_count']");
    private static final int EARLY_EVENT = 1000;
    private static final int TIMED_EVENTS_PER_ITEM = 200;
    private static final int ROUNDS = 20;
    private static final int MAX_BUFFERED_RECORDS = 30_000;
    private static final int EVENTS_PER_UNTIMED_UPDATE = 800;

    private final Path work;
    private final BenchmarkResultTable table;
    private final Catalog catalog;

    /** The microseconds for each event's update, and for the snapshot after it. */
    private record Cost(double update, double snapshot) {}

    HotItemBenchmark(Path work, BenchmarkResultTable table) throws IOException {
        this.work = work;
        this.table = table;
        List<String> features = new ArrayList<>();
        for (String operator : OPERATORS) {
            features.add("{'entity':'item','name':'f" + features.size() + "'," + operator + "}");
            features.add("{'entity':'item','name':'f" + features.size() + "'," + operator + ",'window':'7d'}");
        }
        CustomFeatureCompiler compiler = new CustomFeatureCompiler(
                BuiltInFeatures.CATALOG,
                new CustomFeatureDefinitions(
                        new ObjectMapper().readTree(("{'features':" + features + "}").replace('\'', '"'))));
        if (!compiler.mistakes().isEmpty()) {
            throw new IllegalStateException(compiler.mistakes().toString());
        }
        this.catalog = compiler.catalog();
    }

    void run(int lateEvent) {
        BenchmarkWorkload workload = BenchmarkWorkload.ofNinetyDays(lateEvent, 1);
        try (RocksDbStore database = RocksDbStore.open(work.resolve("hot-item"), ProgressListener.SILENT)) {
            BatchedStore store = new BatchedStore(database);
            BenchmarkResultTable.note("Giving one item %,d events", lateEvent);
            applyUntimed("hot", workload, lateEvent, store);
            List<Cost> early = new ArrayList<>();
            List<Cost> late = new ArrayList<>();
            // The two alternate, so that the compiler and the database's background work affect both alike.
            for (int round = 0; round < ROUNDS; round++) {
                int firstTimed = EARLY_EVENT - TIMED_EVENTS_PER_ITEM / 2;
                applyUntimed("new" + round, workload, firstTimed, store);
                early.add(time("new" + round, workload, firstTimed, store));
                late.add(time("hot", workload, lateEvent + round * TIMED_EVENTS_PER_ITEM, store));
            }
            addRow(
                    BenchmarkResultTable.text("Event %,d of an item with every operator", lateEvent),
                    late,
                    early,
                    Cost::update);
            addRow(
                    "The same, and the item's snapshot after each event",
                    late,
                    early,
                    cost -> cost.update + cost.snapshot);
        }
    }

    private void addRow(String row, List<Cost> late, List<Cost> early, ToDoubleFunction<Cost> part) {
        double lateMicros = late.stream().mapToDouble(part).sorted().toArray()[ROUNDS / 2];
        double earlyMicros = early.stream().mapToDouble(part).sorted().toArray()[ROUNDS / 2];
        table.add(
                row,
                BenchmarkResultTable.text("%,.0f µs: %.2f times", lateMicros, lateMicros / earlyMicros),
                BenchmarkResultTable.text("Event %,d: %,.0f µs", EARLY_EVENT, earlyMicros),
                "at most 2 times",
                lateMicros <= 2 * earlyMicros);
    }

    private void applyUntimed(String item, BenchmarkWorkload workload, int events, BatchedStore store) {
        for (int from = 0; from < events; from += EVENTS_PER_UNTIMED_UPDATE) {
            apply(item, eventsOf(workload, from, Math.min(events, from + EVENTS_PER_UNTIMED_UPDATE)), store);
            if (store.changes.size() > MAX_BUFFERED_RECORDS) {
                store.commit();
            }
        }
        store.commit();
    }

    private Cost time(String item, BenchmarkWorkload workload, int firstEvent, BatchedStore store) {
        EntityRef entity = new EntityRef(EntityKind.ITEM, item);
        store.commit();
        long updateNanos = 0;
        long snapshotNanos = 0;
        for (Event event : eventsOf(workload, firstEvent, firstEvent + TIMED_EVENTS_PER_ITEM)) {
            long start = System.nanoTime();
            apply(item, List.of(event), store);
            long updated = System.nanoTime();
            DirtyKeyWrites.of(
                    new DirtyKey.OfEntity(entity),
                    store,
                    catalog,
                    new AsOfTime.Now(event.time()),
                    TilingPolicy.DEFAULT);
            updateNanos += updated - start;
            snapshotNanos += System.nanoTime() - updated;
        }
        return new Cost(updateNanos / 1e3 / TIMED_EVENTS_PER_ITEM, snapshotNanos / 1e3 / TIMED_EVENTS_PER_ITEM);
    }

    private void apply(String item, List<Event> events, BatchedStore store) {
        EntityStateUpdater update = EntityStateUpdater.standalone(store, catalog, new EntityRef(EntityKind.ITEM, item));
        events.forEach(event -> update.apply(event, EventDelta.ADD));
        update.finish(0);
    }

    /** Returns one event for each message. A repeat or a delete counts as one more event. */
    private List<Event> eventsOf(BenchmarkWorkload workload, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(number -> catalog.projection()
                        .apply(Message.parseValidated(workload.message(number).json(), EntityType.EVENT)))
                .map(message -> ((Mutation.OfEvent) message.mutation()).event())
                .toList();
    }

    /** Buffers writes until a commit, as the engine does. Every timed round starts with an empty buffer. */
    private static final class BatchedStore implements StateStore {
        private final RocksDbStore database;
        private final SortedMap<byte[], DurableKeyValueStore.Entry> changes = new TreeMap<>(Arrays::compareUnsigned);

        BatchedStore(RocksDbStore database) {
            this.database = database;
        }

        @Override
        public byte @Nullable [] get(byte[] key) {
            DurableKeyValueStore.Entry changed = changes.get(key);
            return changed != null ? changed.value() : database.get(key);
        }

        @Override
        public void put(byte[] key, byte[] value) {
            changes.put(key, new DurableKeyValueStore.Entry(key, value));
        }

        @Override
        public void remove(byte[] key) {
            changes.put(key, new DurableKeyValueStore.Entry(key, null));
        }

        void commit() {
            database.commit(List.copyOf(changes.values()));
            database.awaitDurable();
            changes.clear();
        }
    }
}
