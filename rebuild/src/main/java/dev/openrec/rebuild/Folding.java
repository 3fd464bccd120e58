package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.substring;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.SnapshotFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The second pass: brings each entity's events together, newest first, and writes a generation's snapshots. */
final class Folding {
    /** The event is null where a tombstone or loser only names the entity. */
    private static final StructType BY_ENTITY = new StructType()
            .add("kind", DataTypes.StringType)
            .add("id", DataTypes.StringType)
            .add(LedgerRow.EVENT, EventColumns.SCHEMA);

    private Folding() {}

    record Result(
            List<SnapshotFile> files,
            Map<String, Long> snapshots,
            long countedEvents,
            @Nullable Long newestCountedEvent,
            @Nullable Entity busiestUser) {}

    static Result run(Cluster cluster, Catalog catalog, AsOf asOf, Generation generation) {
        return cluster.step("Computing features", () -> {
            TaskResults<Folder.Result> results = new TaskResults<>(cluster);
            Dataset<Row> byEntity = new Ledger(cluster, generation)
                    .of(EntityType.EVENT)
                    .select(LedgerRow.isLive(), col(LedgerRow.EVENT))
                    .flatMap((FlatMapFunction<Row, Row>) Folding::forEachEntity, Encoders.row(BY_ENTITY));
            // Tasks write their files themselves: Spark's writer would copy a hot entity's snapshot several times.
            cluster.grouped(
                            byEntity,
                            concat(substring(col("kind"), 1, 1), col("id")),
                            col(LedgerRow.EVENT).getField(EventColumns.TIME).desc())
                    .foreachPartition((ForeachPartitionFunction<Row>) sorted -> {
                        TaskContext task = TaskContext.get();
                        Folder.Result result =
                                new Folder.Result(generation.newSnapshotFile(task.partitionId(), task.taskAttemptId()));
                        result.file.write(new Folder(sorted, catalog, asOf, result));
                        results.report(result);
                    });
            return total(results);
        });
    }

    static Entity entityOf(Row row) {
        return new Entity(EntityKind.labelled(row.getString(0)), row.getString(1));
    }

    static @Nullable Event liveEventOf(Row row) {
        return row.isNullAt(2) ? null : EventColumns.fromRow(row.getStruct(2));
    }

    private static Iterator<Row> forEachEntity(Row liveAndEvent) {
        Row event = liveAndEvent.getStruct(1);
        List<Row> rows = new ArrayList<>(3);
        for (Entity entity : Entity.namedBy(EventColumns.fromRow(event))) {
            rows.add(RowFactory.create(
                    entity.kind().toString(), entity.id(), liveAndEvent.getBoolean(0) ? event : null));
        }
        return rows.iterator();
    }

    private static Result total(TaskResults<Folder.Result> results) {
        Map<String, Long> snapshots = new LinkedHashMap<>();
        for (EntityKind kind : EntityKind.values()) {
            snapshots.put(kind.toString(), results.sum(task -> task.snapshots.getOrDefault(kind, 0L)));
        }
        long newest =
                results.all().stream().mapToLong(task -> task.newestEvent).max().orElse(-1);
        Entity busiest = results.all().stream()
                .filter(task -> task.busiestUserEvents > 0)
                .max(Comparator.comparingLong(task -> task.busiestUserEvents))
                .map(task -> new Entity(EntityKind.USER, task.busiestUser))
                .orElse(null);
        return new Result(
                results.all().stream().map(task -> task.file).toList(),
                snapshots,
                results.sum(task -> task.userEvents),
                newest < 0 ? null : newest,
                busiest);
    }
}
