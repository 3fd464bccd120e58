package dev.openrec.rebuild.recompute;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.BatchSparkSession;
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
 * Computes from the ledger, on Spark, everything that Redis should serve. Each {@code each} method shuffles the data
 * for one kind of key, runs the caller's task on every partition, and returns the tasks' results. No Spark job runs for
 * a type of message that history lacks.
 */
public final class RecomputedServingData {
    private final LedgerDataset ledger;
    private final Set<EntityType> typesInHistory;
    private final Map<BatchRedisKeyFilter, EventsByEntityShuffle> eventShuffles = new HashMap<>();
    private boolean oneTaskPerCore;

    public RecomputedServingData(LedgerDataset ledger, Set<EntityType> typesInHistory) {
        this.ledger = ledger;
        this.typesInHistory = typesInHistory;
    }

    /** Returns a copy that runs at most {@link #maxConcurrentTasks} tasks, so that they can share a rate limit. */
    public RecomputedServingData oneTaskPerCore() {
        RecomputedServingData limited = new RecomputedServingData(ledger, typesInHistory);
        limited.oneTaskPerCore = true;
        return limited;
    }

    public int maxConcurrentTasks() {
        return ledger.cluster().cores();
    }

    /** Collects on the driver the history line of the winner of each of these identities that history has. */
    public Map<String, byte[]> winners(String step, EntityType type, Set<String> identities) {
        if (identities.isEmpty()) {
            return Map.of();
        }
        BatchSparkSession cluster = ledger.cluster();
        Broadcast<Set<String>> wanted = cluster.context().broadcast(new HashSet<>(identities));
        Dataset<Row> winners =
                ledger.rowsOf(type).where(col(LedgerRow.WON)).select(LedgerRow.IDENTITY, LedgerRow.MESSAGE);
        return new HashMap<>(cluster.runStep(
                step,
                () -> BatchSparkSession.rowsOf(winners)
                        .filter(row -> wanted.value().contains(row.getString(0)))
                        .mapToPair(row -> new Tuple2<>(row.getString(0), row.getBinary(1)))
                        .collectAsMap()));
    }

    public <R extends Serializable> List<R> eachProfile(
            String step, EntityType type, BatchRedisKeyFilter filter, PartitionTask<ResolvedProfile, R> task) {
        return runIfHistoryHas(type, step, () -> ProfileAndSceneShuffles.profiles(ledger, type, filter), task);
    }

    public <R extends Serializable> List<R> eachScene(
            String step, BatchRedisKeyFilter filter, PartitionTask<NewestItemsOfScene, R> task) {
        return runIfHistoryHas(EntityType.ITEM, step, () -> ProfileAndSceneShuffles.scenes(ledger, filter), task);
    }

    /** The task gets each event set as a non-empty iterator over its members, including the members to be removed. */
    public <R extends Serializable> List<R> eachEventSet(
            String step, BatchRedisKeyFilter filter, PartitionTask<Iterator<EventSetMember>, R> task) {
        return runIfHistoryHas(
                EntityType.EVENT, step, () -> eventShuffle(filter).eventSets(), task);
    }

    public <R extends Serializable> List<R> eachEntity(
            String step, BatchRedisKeyFilter filter, PartitionTask<EntityEvents, R> task) {
        return runIfHistoryHas(EntityType.EVENT, step, () -> entities(filter), task);
    }

    /** The task gets the Redis keys that have the form of openrec's keys, but that no mutation names. */
    public <R extends Serializable> List<R> eachOrphanKey(
            String step, RedisAddress redis, BatchRedisKeyFilter filter, PartitionTask<String, R> task) {
        return ledger.cluster().runStep(step, () -> run(OrphanRedisKeyFinder.find(redis, ledger, filter), task));
    }

    /** Returns every entity that an event names. Each partition is sorted by kind and id. */
    public JavaRDD<EntityEvents> entities(BatchRedisKeyFilter filter) {
        return eventShuffle(filter).entities();
    }

    private EventsByEntityShuffle eventShuffle(BatchRedisKeyFilter filter) {
        return eventShuffles.computeIfAbsent(filter, absent -> EventsByEntityShuffle.of(ledger, filter));
    }

    private <T, R extends Serializable> List<R> runIfHistoryHas(
            EntityType type, String step, Supplier<JavaRDD<T>> input, PartitionTask<T, R> task) {
        return typesInHistory.contains(type) ? ledger.cluster().runStep(step, () -> run(input.get(), task)) : List.of();
    }

    private <T, R extends Serializable> List<R> run(JavaRDD<T> input, PartitionTask<T, R> task) {
        return BatchSparkSession.runOnEachPartition(
                oneTaskPerCore ? input.coalesce(maxConcurrentTasks()) : input, task);
    }
}
