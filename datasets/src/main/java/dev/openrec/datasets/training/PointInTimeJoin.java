package dev.openrec.datasets.training;

import dev.openrec.core.FloatFormattedIds;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.FeatureValueCodec;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.state.Delta;
import dev.openrec.core.state.EventChangelogEntry;
import dev.openrec.core.state.PointInTimeFeatureSweep;
import dev.openrec.rebuild.spark.EntityShuffleKey;
import dev.openrec.rebuild.spark.KeyedShuffle;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkCluster;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Sweeps one entity through its sightings and labels, and gives its features at each label. */
final class PointInTimeJoin extends PeekingIterator<PointInTimeJoin.Match> {
    /** Within a millisecond, an event appears before it can go, and labels see both. */
    private static final int ADD = 0;

    private static final int RETRACT = 1;
    private static final int LABEL = 2;
    private static final int PHASES = 3;
    private static final long ORDERS_PER_SECOND = 1000L * PHASES;

    /** One entity's features for one row of a chunk. */
    record Match(int chunk, int row, byte[] features) {}

    /** What an answer's bytes hold. */
    record Features(int row, EntityKind kind, boolean sawEvents, List<Object> values) {
        static Features read(byte[] record) {
            ByteReader in = new ByteReader(record);
            return new Features(
                    (int) in.number(), EntityKind.fromLabel(in.text()), in.flag(), FeatureValueCodec.read(in));
        }

        byte[] toBytes() {
            return FeatureValueCodec.write(
                            new ByteWriter(256)
                                    .number(row)
                                    .text(kind.toString())
                                    .flag(sawEvents),
                            values)
                    .toBytes();
        }
    }

    private final EntityKind kind;
    private final PointInTimeFeatureSweep sweep;
    private final PeekingIterator<byte[]> records;

    /** The records of the present second that come after its first millisecond. The shuffle leaves those unsorted. */
    private final PriorityQueue<byte[]> restOfSecond =
            new PriorityQueue<>(Comparator.comparingLong(PointInTimeJoin::orderOf));

    private PointInTimeJoin(Catalog catalog, KeyedShuffle.Group group) {
        Entity entity = EntityShuffleKey.entityOf(group.key());
        this.kind = entity.kind();
        this.sweep = new PointInTimeFeatureSweep(catalog, entity);
        this.records = group.records();
    }

    static JavaRDD<Match> join(
            List<StagedLabelChunk> chunks,
            JavaRDD<EventChangelogEntry> sightings,
            SelectedFeatures choice,
            SparkCluster cluster) {
        JavaRDD<Consumer<KeyedShuffle.Collector>> told =
                sightings.map(sighting -> records -> emitEventChange(sighting, choice, records));
        JavaRDD<Consumer<KeyedShuffle.Collector>> asked = cluster.context()
                .parallelize(chunks, chunks.size())
                .map(chunk -> {
                    byte[] labels = chunk.labels().readAll();
                    return records -> emitLabels(chunk, new ByteReader(labels), records);
                });
        return KeyedShuffle.groupAndSort(cluster, told.union(asked), Consumer::accept)
                .flatMap(group -> new PointInTimeJoin(choice.catalog(), group));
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
            sweep.apply(MutationCodec.readEvent(record), order % PHASES == ADD ? Delta.ADD : Delta.RETRACT);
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
     * Epoch milliseconds do not fit below {@link KeyedShuffle#MAX_ORDER}. So each second has the phases of its first millisecond, where most
     * records are, and one more for all the rest.
     */
    private static long shuffleOrder(long order) {
        return order / ORDERS_PER_SECOND * (PHASES + 1) + Math.min(order % ORDERS_PER_SECOND, PHASES);
    }

    private static void emitEventChange(
            EventChangelogEntry sighting, SelectedFeatures choice, KeyedShuffle.Collector records) {
        long order = sighting.fromMillis() * PHASES + (sighting.isRetraction() ? RETRACT : ADD);
        byte[] record = MutationCodec.write(new ByteWriter(96).number(order), sighting.event())
                .toBytes();
        for (Entity entity : Entity.namedBy(sighting.event())) {
            if (choice.kinds().contains(entity.kind())) {
                // History may hold an id as 17.0, which a label gives as 17.
                records.add(
                        EntityShuffleKey.of(new Entity(entity.kind(), FloatFormattedIds.normalize(entity.id()))),
                        shuffleOrder(order),
                        record);
            }
        }
    }

    private static void emitLabels(StagedLabelChunk chunk, ByteReader labels, KeyedShuffle.Collector records) {
        for (int row = 0; labels.hasMore(); row++) {
            TrainingLabel label = TrainingLabel.read(labels);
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
