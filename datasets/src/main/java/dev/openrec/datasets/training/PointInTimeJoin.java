package dev.openrec.datasets.training;

import dev.openrec.core.FloatFormattedIdParser;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.FeatureValueCodec;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EventChangelogEntry;
import dev.openrec.core.state.PointInTimeFeatureSweep;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.EntityShuffleKey;
import dev.openrec.rebuild.spark.KeyedShuffle;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Computes one entity's features as they were at the time of each of its labels. It reads the entity's event changes
 * and labels as one stream in order of time. Each record starts with its exact order: its epoch millisecond times
 * {@link #PHASES}, plus its phase.
 */
final class PointInTimeJoin extends PeekingIterator<PointInTimeJoin.Match> {
    /** The phases within one millisecond: additions come before retractions, and labels see both. */
    private static final int ADD = 0;

    private static final int RETRACT = 1;
    private static final int LABEL = 2;
    private static final int PHASES = 3;
    private static final long ORDERS_PER_SECOND = 1000L * PHASES;

    /** One entity's serialized {@link Features} for one label, which its chunk and row identify. */
    record Match(int chunk, int row, byte[] features) {}

    /** {@code sawEvents} says whether the entity had any event at the label's time. */
    record Features(int row, EntityKind kind, boolean sawEvents, List<Object> values) {
        static Features read(byte[] record) {
            ByteReader in = new ByteReader(record);
            return new Features(
                    (int) in.number(), EntityKind.fromLabel(in.text()), in.flag(), FeatureValueCodec.read(in));
        }

        byte[] toBytes() {
            ByteWriter out =
                    new ByteWriter(256).number(row).text(kind.toString()).flag(sawEvents);
            return FeatureValueCodec.write(out, values).toBytes();
        }
    }

    private final EntityKind kind;
    private final PointInTimeFeatureSweep sweep;
    private final PeekingIterator<byte[]> records;

    /** The current second's records after its first millisecond. The shuffle does not sort these among themselves. */
    private final PriorityQueue<byte[]> restOfSecond =
            new PriorityQueue<>(Comparator.comparingLong(PointInTimeJoin::orderOf));

    PointInTimeJoin(Catalog catalog, KeyedShuffle.Group group) {
        EntityRef entity = EntityShuffleKey.entityOf(group.key());
        this.kind = entity.kind();
        this.sweep = new PointInTimeFeatureSweep(catalog, entity);
        this.records = group.records();
    }

    static JavaRDD<Match> join(
            List<StagedLabelChunk> chunks,
            JavaRDD<EventChangelogEntry> changelog,
            SelectedFeatures selected,
            BatchSparkSession cluster) {
        JavaRDD<Consumer<KeyedShuffle.Collector>> changeEmitters =
                changelog.map(change -> records -> emitEventChange(change, selected, records));
        JavaRDD<Consumer<KeyedShuffle.Collector>> labelEmitters = cluster.context()
                .parallelize(chunks, chunks.size())
                .map(chunk -> {
                    byte[] labels = chunk.labels().readAll();
                    return records -> emitLabels(chunk, new ByteReader(labels), records);
                });
        return KeyedShuffle.groupAndSort(cluster, changeEmitters.union(labelEmitters), Consumer::accept)
                .flatMap(group -> new PointInTimeJoin(selected.catalog(), group));
    }

    @Override
    protected @Nullable Match computeNext() {
        for (byte[] next = nextRecord(); next != null; next = nextRecord()) {
            ByteReader record = new ByteReader(next);
            long order = record.number();
            sweep.moveTo(order / ORDERS_PER_SECOND);
            if (order % PHASES == LABEL) {
                int chunk = (int) record.number();
                int row = (int) record.number();
                return new Match(chunk, row, new Features(row, kind, sweep.hasEvents(), sweep.values()).toBytes());
            }
            sweep.apply(
                    MutationCodec.readEvent(record), order % PHASES == ADD ? AddOrRetract.ADD : AddOrRetract.RETRACT);
        }
        return null;
    }

    private byte @Nullable [] nextRecord() {
        if (restOfSecond.isEmpty() && records.hasNext()) {
            long order = orderOf(records.peek());
            if (order % ORDERS_PER_SECOND < PHASES) {
                return records.next();
            }
            while (records.hasNext() && shuffleOrder(orderOf(records.peek())) == shuffleOrder(order)) {
                restOfSecond.add(records.next());
            }
        }
        return restOfSecond.poll();
    }

    private static long orderOf(byte[] record) {
        return new ByteReader(record).number();
    }

    /**
     * Maps an exact order to a coarser one for the shuffle, since epoch milliseconds exceed {@link
     * KeyedShuffle#MAX_ORDER}. Each second gets one order for each phase of its first millisecond, which has most of
     * the records, and one more order for the rest of the second.
     */
    private static long shuffleOrder(long order) {
        return order / ORDERS_PER_SECOND * (PHASES + 1) + Math.min(order % ORDERS_PER_SECOND, PHASES);
    }

    static void emitEventChange(EventChangelogEntry change, SelectedFeatures selected, KeyedShuffle.Collector records) {
        long order = change.fromMillis() * PHASES + (change.isRetraction() ? RETRACT : ADD);
        byte[] record = MutationCodec.write(new ByteWriter(96).number(order), change.event())
                .toBytes();
        for (EntityRef entity : EntityRef.namedBy(change.event())) {
            if (selected.kinds().contains(entity.kind())) {
                // History may spell an id as 17.0 where a label spells it as 17.
                EntityRef normalized = new EntityRef(entity.kind(), FloatFormattedIdParser.normalize(entity.id()));
                records.add(EntityShuffleKey.of(normalized), shuffleOrder(order), record);
            }
        }
    }

    static void emitLabels(StagedLabelChunk chunk, ByteReader labels, KeyedShuffle.Collector records) {
        for (int row = 0; labels.hasMore(); row++) {
            LabelTimeAndEntities label = LabelTimeAndEntities.read(labels);
            long order = label.timeMillis() * PHASES + LABEL;
            byte[] record = new ByteWriter(16)
                    .number(order)
                    .number(chunk.number())
                    .number(row)
                    .toBytes();
            label.entities().forEach(entity -> records.add(EntityShuffleKey.of(entity), shuffleOrder(order), record));
        }
    }
}
