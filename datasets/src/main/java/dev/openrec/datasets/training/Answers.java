package dev.openrec.datasets.training;

import dev.openrec.core.NumericIds;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.codec.ValueCodec;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.state.ActivitySweep;
import dev.openrec.core.state.Sighting;
import dev.openrec.rebuild.Cluster;
import dev.openrec.rebuild.Cursor;
import dev.openrec.rebuild.EntityKey;
import dev.openrec.rebuild.Groups;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Sweeps one entity through its sightings and labels, and gives its features at each label. */
final class Answers extends Cursor<Answers.Answer> {
    /** Within a millisecond, an event appears before it can go, and labels see both. */
    private static final int APPEARS = 0;

    private static final int GOES = 1;
    private static final int ASKS = 2;
    private static final int PHASES = 3;
    private static final long ORDERS_PER_SECOND = 1000L * PHASES;

    /** One entity's features for one row of a chunk. */
    record Answer(int chunk, int row, byte[] features) {}

    /** What an answer's bytes hold. */
    record Features(int row, EntityKind kind, boolean sawEvents, List<Object> values) {
        static Features read(byte[] record) {
            ByteReader in = new ByteReader(record);
            return new Features((int) in.number(), EntityKind.labelled(in.text()), in.flag(), ValueCodec.read(in));
        }

        byte[] toBytes() {
            return ValueCodec.write(
                            new ByteWriter(256)
                                    .number(row)
                                    .text(kind.toString())
                                    .flag(sawEvents),
                            values)
                    .toBytes();
        }
    }

    private final EntityKind kind;
    private final ActivitySweep sweep;
    private final Cursor<byte[]> records;

    /** The records of the present second that come after its first millisecond. The shuffle leaves those unsorted. */
    private final PriorityQueue<byte[]> restOfSecond = new PriorityQueue<>(Comparator.comparingLong(Answers::orderOf));

    private Answers(Catalog catalog, Groups.Group group) {
        Entity entity = EntityKey.entityOf(group.key());
        this.kind = entity.kind();
        this.sweep = new ActivitySweep(catalog, entity);
        this.records = group.records();
    }

    static JavaRDD<Answer> to(List<Chunk> chunks, JavaRDD<Sighting> sightings, FeatureChoice choice, Cluster cluster) {
        JavaRDD<Consumer<Groups.Sink>> told = sightings.map(sighting -> records -> tell(sighting, choice, records));
        JavaRDD<Consumer<Groups.Sink>> asked = cluster.context()
                .parallelize(chunks, chunks.size())
                .map(chunk -> {
                    byte[] labels = chunk.labels().readAll();
                    return records -> ask(chunk, new ByteReader(labels), records);
                });
        return Groups.of(cluster, told.union(asked), Consumer::accept)
                .flatMap(group -> new Answers(choice.catalog(), group));
    }

    @Override
    protected @Nullable Answer advance() {
        for (byte[] next = nextRecord(); next != null; next = nextRecord()) {
            ByteReader record = new ByteReader(next);
            long order = record.number();
            sweep.moveTo(order / ORDERS_PER_SECOND);
            if (order % PHASES == ASKS) {
                int chunk = (int) record.number();
                int row = (int) record.number();
                return new Answer(chunk, row, new Features(row, kind, sweep.hasEvents(), sweep.values()).toBytes());
            }
            sweep.change(MutationCodec.readEvent(record), order % PHASES == APPEARS ? 1 : -1);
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
     * Epoch milliseconds do not fit below {@link Groups#LAST}. So each second has the phases of its first millisecond, where most
     * records are, and one more for all the rest.
     */
    private static long shuffleOrder(long order) {
        return order / ORDERS_PER_SECOND * (PHASES + 1) + Math.min(order % ORDERS_PER_SECOND, PHASES);
    }

    private static void tell(Sighting sighting, FeatureChoice choice, Groups.Sink records) {
        long order = sighting.fromMillis() * PHASES + (sighting.sign() > 0 ? APPEARS : GOES);
        byte[] record = MutationCodec.write(new ByteWriter(96).number(order), sighting.event())
                .toBytes();
        for (Entity entity : Entity.namedBy(sighting.event())) {
            if (choice.kinds().contains(entity.kind())) {
                // History may hold an id as 17.0, which a label gives as 17.
                records.add(
                        EntityKey.of(new Entity(entity.kind(), NumericIds.plain(entity.id()))),
                        shuffleOrder(order),
                        record);
            }
        }
    }

    private static void ask(Chunk chunk, ByteReader labels, Groups.Sink records) {
        for (int row = 0; labels.hasMore(); row++) {
            Label label = Label.read(labels);
            long order = label.timeMillis() * PHASES + ASKS;
            byte[] record = new ByteWriter(16)
                    .number(order)
                    .number(chunk.number())
                    .number(row)
                    .toBytes();
            label.entities().forEach(entity -> records.add(EntityKey.of(entity), shuffleOrder(order), record));
        }
    }
}
