package dev.openrec.datasets.training;

import dev.openrec.core.FloatFormattedIdParser;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.FeatureValueCodec;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EventChangelogEntry;
import dev.openrec.core.state.PointInTimeFeatureSweep;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.KeyedShuffle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Computes one entity's features as they were at the time of each of its labels. It reads the entity's event changes,
 * profile versions and labels as one stream in order of time. Each record starts with its exact order: its epoch millisecond times
 * {@link #PHASES}, plus its phase.
 */
final class PointInTimeJoin extends PeekingIterator<PointInTimeJoin.Match> {
    /** The phases within one millisecond: additions come before retractions, and labels see everything. */
    private static final int ADD = 0;

    private static final int RETRACT = 1;
    private static final int PROFILE = 2;
    private static final int LABEL = 3;
    private static final int PHASES = 4;
    private static final long ORDERS_PER_SECOND = 1000L * PHASES;

    /** One entity's serialized {@link Features} for one label, which its chunk and row identify. */
    record Match(int chunk, int row, byte[] features) {}

    /** {@code sawEvents} says whether the entity had any event at the label's time. */
    record Features(int row, EntityKind kind, boolean sawEvents, List<@Nullable Object> values) {
        static Features read(byte[] record) {
            ByteReader in = new ByteReader(record);
            return new Features((int) in.number(), EntityKind.readFrom(in), in.flag(), FeatureValueCodec.read(in));
        }

        byte[] toBytes() {
            ByteWriter out = kind.writeTo(new ByteWriter(256).number(row)).flag(sawEvents);
            return FeatureValueCodec.write(out, values).toBytes();
        }
    }

    private final EntityKind kind;
    private final PointInTimeFeatureSweep sweep;
    private final PeekingIterator<byte[]> records;

    /** The current second's records after its first millisecond. The shuffle does not sort these among themselves. */
    private final PriorityQueue<byte[]> restOfSecond =
            new PriorityQueue<>(Comparator.comparingLong(PointInTimeJoin::orderOf));

    /** The winner among the profile's versions so far, and its selected fields, which are null without a live profile. */
    private @Nullable MutationVersion profileVersion;

    private List<@Nullable Object> profile;

    PointInTimeJoin(SelectedFeatures selected, KeyedShuffle.Group group) {
        EntityRef entity = EntityRef.fromPartitionKey(group.key());
        this.kind = entity.kind();
        this.sweep = new PointInTimeFeatureSweep(selected.catalog(), entity);
        this.profile = Collections.nCopies(selected.profileFieldsOf(kind).size(), null);
        this.records = group.records();
    }

    static JavaRDD<Match> join(
            List<StagedLabelChunk> chunks,
            JavaRDD<EventChangelogEntry> changelog,
            JavaRDD<Message> profiles,
            SelectedFeatures selected,
            BatchSparkSession cluster) {
        JavaRDD<Consumer<KeyedShuffle.Collector>> changeEmitters =
                changelog.map(change -> records -> emitEventChange(change, selected, records));
        JavaRDD<Consumer<KeyedShuffle.Collector>> profileEmitters =
                profiles.map(message -> records -> emitProfile(message, selected, records));
        JavaRDD<Consumer<KeyedShuffle.Collector>> labelEmitters = cluster.context()
                .parallelize(chunks, chunks.size())
                .map(chunk -> {
                    byte[] labels = chunk.labels().readAll();
                    return records -> emitLabels(chunk, new ByteReader(labels), records);
                });
        return KeyedShuffle.groupAndSort(
                        cluster, changeEmitters.union(profileEmitters).union(labelEmitters), Consumer::accept)
                .flatMap(group -> new PointInTimeJoin(selected, group));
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
                List<@Nullable Object> values = sweep.values();
                values.addAll(profile);
                return new Match(chunk, row, new Features(row, kind, sweep.hasEvents(), values).toBytes());
            } else if (order % PHASES == PROFILE) {
                applyProfile(record);
            } else {
                sweep.apply(
                        MutationCodec.readEvent(record),
                        order % PHASES == ADD ? AddOrRetract.ADD : AddOrRetract.RETRACT);
            }
        }
        return null;
    }

    private void applyProfile(ByteReader record) {
        MutationVersion version = MutationCodec.readVersion(record);
        if (profileVersion == null || version.supersedes(profileVersion)) {
            profileVersion = version;
            profile = FeatureValueCodec.read(record);
        }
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
        for (EntityKeyFields key : selected.keys()) {
            EntityRef entity = key.namedBy(change.event());
            if (entity != null) {
                records.add(entity.toPartitionKey(), shuffleOrder(order), record);
            }
        }
    }

    /** A label sees a version of a profile from the time at which the version became known, as it sees an event's. */
    private static void emitProfile(Message message, SelectedFeatures selected, KeyedShuffle.Collector records) {
        Mutation mutation = message.mutation();
        EntityRef entity = new EntityRef(
                new EntityKind(mutation.type().toString()), FloatFormattedIdParser.normalize(mutation.identity()));
        List<@Nullable Object> values = new ArrayList<>();
        selected.profileFieldsOf(entity.kind())
                .forEach(field -> values.add(mutation.version().deleted() ? null : field.valueIn(message)));
        long order = Math.max(0, mutation.version().knownAtMillis()) * PHASES + PROFILE;
        ByteWriter record = MutationCodec.write(new ByteWriter().number(order), mutation.version());
        records.add(
                entity.toPartitionKey(),
                shuffleOrder(order),
                FeatureValueCodec.write(record, values).toBytes());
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
            label.entities().forEach(entity -> records.add(entity.toPartitionKey(), shuffleOrder(order), record));
        }
    }
}
