package dev.openrec.rebuild.recompute;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.Tuple2;

/**
 * All that Redis should serve, worked out on Spark from the resolved mutations. Each method brings one kind of key
 * together and hands it to tasks; it returns their results. A type that history lacks starts no job.
 */
public final class RecomputedServingData {
    private final LedgerDataset ledger;
    private final Set<EntityType> typesInHistory;
    private final boolean oneTaskPerCore;
    private final Map<ServedKeyFilter, EventsByEntityShuffle> events = new HashMap<>();

    public RecomputedServingData(LedgerDataset ledger, Set<EntityType> inHistory, boolean inLanes) {
        this.ledger = ledger;
        this.typesInHistory = inHistory;
        this.oneTaskPerCore = inLanes;
    }

    /** The history line of each of these identities' winners, where there is one. All come to the driver. */
    public Map<String, byte[]> winners(String step, EntityType type, Set<String> identities) {
        Map<String, byte[]> lines = new HashMap<>();
        if (!identities.isEmpty()) {
            Broadcast<Set<String>> wanted = ledger.cluster().context().broadcast(new HashSet<>(identities));
            Dataset<Row> winners =
                    ledger.rowsOf(type).where(col(LedgerRow.WON)).select(LedgerRow.IDENTITY, LedgerRow.MESSAGE);
            lines.putAll(ledger.cluster()
                    .runStep(
                            step,
                            () -> SparkCluster.rowsOf(winners)
                                    .filter(row -> wanted.value().contains(row.getString(0)))
                                    .mapToPair(row -> new Tuple2<>(row.getString(0), row.getBinary(1)))
                                    .collectAsMap()));
        }
        return lines;
    }

    /** The same, but never with more than {@link #maxConcurrentTasks} tasks at once, so that they can share a limit. */
    public RecomputedServingData oneTaskPerCore() {
        return new RecomputedServingData(ledger, typesInHistory, true);
    }

    public int maxConcurrentTasks() {
        return ledger.cluster().cores();
    }

    public <R extends Serializable> List<R> eachProfile(
            String step, EntityType type, ServedKeyFilter keyFilter, PartitionTask<ResolvedProfile, R> task) {
        return run(step, type, () -> ProfileAndSceneShuffles.profiles(ledger, type, keyFilter), task);
    }

    public <R extends Serializable> List<R> eachScene(
            String step, ServedKeyFilter keyFilter, PartitionTask<SceneItems, R> task) {
        return run(step, EntityType.ITEM, () -> ProfileAndSceneShuffles.scenes(ledger, keyFilter), task);
    }

    /** Each set comes as its members, at least one, those to be removed included. */
    public <R extends Serializable> List<R> eachEventSet(
            String step, ServedKeyFilter keyFilter, PartitionTask<Iterator<EventSetMember>, R> task) {
        return run(step, EntityType.EVENT, () -> eventsOf(keyFilter).sets(), task);
    }

    /** Every entity that an event names, in order of kind and id within a task. */
    public <R extends Serializable> List<R> eachEntity(
            String step, ServedKeyFilter keyFilter, PartitionTask<EntityEvents, R> task) {
        return run(step, EntityType.EVENT, () -> eventsOf(keyFilter).activities(), task);
    }

    /** Those of Redis's keys that openrec could have written, but that no mutation names. */
    public <R extends Serializable> List<R> eachOrphanKey(
            String step, RedisAddress redis, ServedKeyFilter keyFilter, PartitionTask<String, R> task) {
        return ledger.cluster().runStep(step, () -> collect(OrphanRedisKeyFinder.find(redis, ledger, keyFilter), task));
    }

    public EventsByEntityShuffle eventsOf(ServedKeyFilter keyFilter) {
        return events.computeIfAbsent(keyFilter, absent -> EventsByEntityShuffle.of(ledger, keyFilter));
    }

    private <T, R extends Serializable> List<R> run(
            String step, EntityType needed, Supplier<JavaRDD<T>> input, PartitionTask<T, R> task) {
        return typesInHistory.contains(needed)
                ? ledger.cluster().runStep(step, () -> collect(input.get(), task))
                : List.of();
    }

    private <T, R extends Serializable> List<R> collect(JavaRDD<T> input, PartitionTask<T, R> task) {
        return SparkCluster.runOnEachPartition(oneTaskPerCore ? input.coalesce(maxConcurrentTasks()) : input, task);
    }
}
