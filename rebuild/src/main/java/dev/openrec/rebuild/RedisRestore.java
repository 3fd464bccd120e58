package dev.openrec.rebuild;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
import dev.openrec.rebuild.RebuildReport.Served;
import dev.openrec.rebuild.RebuildReport.Writes;
import dev.openrec.stores.generation.SnapshotFile;
import dev.openrec.stores.redis.FencedWriter;
import dev.openrec.stores.redis.Outcome;
import dev.openrec.stores.redis.RedisAddress;
import java.io.IOException;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Writes a generation to Redis from the executors. Items go first: rec-server drops a candidate without one. */
record RedisRestore(RedisAddress redis, Fence fence, NewItems newItems) implements Serializable {
    private static final StructType SET_MEMBERS = new StructType()
            .add("userId", DataTypes.StringType)
            .add("key", DataTypes.StringType)
            .add("member", DataTypes.StringType)
            .add("score", DataTypes.LongType);

    private interface PartitionWriter<T> extends Serializable {
        void write(Iterator<T> partition, FencedWriter writer) throws IOException;
    }

    /** {@code inHistory} saves starting jobs for types that have no mutation. */
    Map<Served, Writes> run(Ledger ledger, Set<EntityType> inHistory, List<SnapshotFile> snapshots) {
        Cluster cluster = ledger.cluster();
        Map<Served, Writes> writes = new EnumMap<>(Served.class);
        Stream.of(Served.values()).forEach(served -> writes.put(served, new Writes(0, 0, 0)));
        if (inHistory.contains(EntityType.ITEM)) {
            writes.put(Served.ITEMS, cluster.step("Writing items", () -> profiles(ledger, EntityType.ITEM)));
            writes.put(Served.NEW_ITEMS, cluster.step("Writing new: sets", () -> newItemSets(ledger)));
        }
        if (inHistory.contains(EntityType.USER)) {
            writes.put(Served.USERS, cluster.step("Writing users", () -> profiles(ledger, EntityType.USER)));
        }
        if (inHistory.contains(EntityType.EVENT)) {
            writes.put(Served.EVENT_SETS, cluster.step("Writing event sets", () -> eventSets(ledger)));
            writes.put(Served.SNAPSHOTS, cluster.step("Writing snapshots", () -> snapshots(cluster, snapshots)));
        }
        return writes;
    }

    private Writes profiles(Ledger ledger, EntityType type) {
        Dataset<Row> sorted = ledger.cluster().grouped(ledger.of(type), col(LedgerRow.IDENTITY), col(LedgerRow.WON));
        return write(ledger.cluster(), sorted.javaRDD(), RedisRestore::writeProfiles);
    }

    private Writes newItemSets(Ledger ledger) {
        Dataset<Row> live = ledger.of(EntityType.ITEM)
                .where(LedgerRow.isLive().and(col(LedgerRow.SCENE).isNotNull()));
        Dataset<Row> sorted = ledger.cluster()
                .grouped(
                        live,
                        col(LedgerRow.SCENE),
                        col(LedgerRow.PUB_TIME).desc(),
                        col(LedgerRow.IDENTITY).desc());
        return write(ledger.cluster(), sorted.javaRDD(), this::writeNewItems);
    }

    private Writes eventSets(Ledger ledger) {
        Dataset<Row> mentions = ledger.of(EntityType.EVENT)
                .select(LedgerRow.isLive(), col(LedgerRow.EVENT))
                .flatMap((FlatMapFunction<Row, Row>) RedisRestore::membersOf, Encoders.row(SET_MEMBERS));
        Dataset<Row> sorted = ledger.cluster().grouped(mentions, xxhash64(col("key")), col("key"), col("member"));
        return write(ledger.cluster(), sorted.javaRDD(), RedisRestore::writeEventSets);
    }

    private Writes snapshots(Cluster cluster, List<SnapshotFile> files) {
        return write(cluster, cluster.context().parallelize(files, files.size()), (partition, writer) -> {
            while (partition.hasNext()) {
                partition.next().forEach(writer::snapshot);
            }
        });
    }

    private <T> Writes write(Cluster cluster, JavaRDD<T> input, PartitionWriter<T> partitionWriter) {
        TaskResults<EnumMap<Outcome, Long>> results = new TaskResults<>(cluster);
        input.foreachPartition(partition -> {
            EnumMap<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
            try (FencedWriter writer =
                    new FencedWriter(redis, fence, outcome -> outcomes.merge(outcome, 1L, Long::sum))) {
                partitionWriter.write(partition, writer);
                writer.flush();
            }
            results.report(outcomes);
        });
        ToLongFunction<Outcome> total = outcome -> results.sum(task -> task.getOrDefault(outcome, 0L));
        return new Writes(
                total.applyAsLong(Outcome.WRITTEN),
                total.applyAsLong(Outcome.SUPERSEDED),
                total.applyAsLong(Outcome.LEFT_TO_OTHER_JOB));
    }

    /** Each identity's losers come just before its winner. */
    private static void writeProfiles(Iterator<Row> rows, FencedWriter writer) {
        Set<String> scenesNamed = new HashSet<>();
        while (rows.hasNext()) {
            LedgerRow row = LedgerRow.fromRow(rows.next());
            Mutation.OfProfile profile = (Mutation.OfProfile) row.mutation();
            if (profile.scene() != null) {
                scenesNamed.add(profile.scene());
            }
            if (row.won()) {
                scenesNamed.remove(NewItems.sceneOf(profile));
                writer.profile(row.parsed(), scenesNamed);
                scenesNamed.clear();
            }
        }
    }

    private void writeNewItems(Iterator<Row> newestFirst, FencedWriter writer) {
        Cursor<Mutation.OfProfile> items = Cursor.mapping(
                newestFirst, row -> (Mutation.OfProfile) LedgerRow.fromRow(row).mutation());
        Function<Mutation.OfProfile, String> sceneOf = item -> requireNonNull(NewItems.sceneOf(item));
        while (items.hasNext()) {
            String scene = sceneOf.apply(items.peek());
            Cursor<Mutation.OfProfile> inScene = items.run(sceneOf);
            for (long newer = 0; inScene.hasNext(); newer++) {
                if (newItems.hasRoomAfter(newer)) {
                    writer.addNewItem(inScene.next(), scene);
                } else {
                    writer.rescoreNewItem(inScene.next(), scene);
                }
            }
            writer.trimNewItems(scene, newItems);
        }
    }

    private static Iterator<Row> membersOf(Row liveAndEvent) {
        Event event = EventColumns.fromRow(liveAndEvent.getStruct(1));
        List<SetMember> members = liveAndEvent.getBoolean(0) ? SetMember.supportedBy(event) : SetMember.namedBy(event);
        return Cursor.mapping(members.iterator(), m -> RowFactory.create(m.userId(), m.key(), m.member(), m.score()));
    }

    private static void writeEventSets(Iterator<Row> sorted, FencedWriter writer) {
        Cursor<SetMember> mentions = Cursor.mapping(
                sorted, row -> new SetMember(row.getString(0), row.getString(1), row.getString(2), (Long) row.get(3)));
        while (mentions.hasNext()) {
            Cursor<SetMember> inSet = mentions.run(SetMember::key);
            Cursor<SetMember> members = Cursor.mapping(inSet, first -> {
                SetMember merged = first;
                while (inSet.hasNext() && inSet.peek().member().equals(first.member())) {
                    merged = merged.merge(inSet.next());
                }
                return merged;
            });
            writer.eventSet(members);
        }
    }
}
