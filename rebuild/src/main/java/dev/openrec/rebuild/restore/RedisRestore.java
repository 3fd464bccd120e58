package dev.openrec.rebuild.restore;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.history.generation.SnapshotParquetFile;
import dev.openrec.rebuild.RebuildReport.RedisWriteCounts;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.recompute.ResolvedProfile;
import dev.openrec.rebuild.recompute.SceneItems;
import dev.openrec.rebuild.recompute.ServedKeyFilter;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import dev.openrec.serving.redis.WrongTypeKeyRegistry;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Writes a generation to Redis from the executors, in the order of {@link RedisKeyKind}. */
public record RedisRestore(RedisAddress redis, RevisionFence fence, NewItemsRule newItems) implements Serializable {
    private interface ElementWriter<T> extends Serializable {
        void write(T one, RedisWriter writer, Consumer<WriteOutcome> outcomes) throws IOException;
    }

    /** What one task's writes came to. */
    private record TaskResult(EnumMap<WriteOutcome, Long> outcomes, Set<String> wrongTypeKeys)
            implements Serializable {}

    /** {@code wrongType} describes the keys of the wrong type, which were passed over; null if there are none. */
    public record Result(
            Map<RedisKeyKind, RedisWriteCounts> writes,
            @Nullable String wrongType) {}

    public Result run(SparkCluster cluster, RecomputedServingData all, List<SnapshotParquetFile> snapshots) {
        SortedSet<String> wrongType = new TreeSet<>();
        Function<List<TaskResult>, RedisWriteCounts> total = tasks -> {
            tasks.forEach(task -> wrongType.addAll(task.wrongTypeKeys()));
            return totalOf(tasks);
        };
        Map<RedisKeyKind, RedisWriteCounts> writes = new EnumMap<>(RedisKeyKind.class);
        PartitionTask<ResolvedProfile, TaskResult> profiles = task((profile, writer, outcomes) -> writer.write(
                RedisWrite.OfProfile.of(profile.winner(), profile.formerScenes())
                        .withdrawing(profile.withdrawn()),
                outcomes));
        writes.put(
                RedisKeyKind.ITEMS,
                total.apply(all.eachProfile("Writing items", EntityType.ITEM, ServedKeyFilter.ALL, profiles)));
        writes.put(
                RedisKeyKind.NEW_ITEMS,
                total.apply(all.eachScene("Writing new: sets", ServedKeyFilter.ALL, task(this::writeNewItems))));
        writes.put(
                RedisKeyKind.USERS,
                total.apply(all.eachProfile("Writing users", EntityType.USER, ServedKeyFilter.ALL, profiles)));
        writes.put(
                RedisKeyKind.EVENT_SETS,
                total.apply(all.eachEventSet(
                        "Writing event sets",
                        ServedKeyFilter.ALL,
                        task((members, writer, outcomes) -> writer.writeEventSet(members, outcomes)))));
        PartitionTask<SnapshotParquetFile, TaskResult> files = task((file, writer, outcomes) ->
                file.forEach((entity, json) -> writer.write(new RedisWrite.OfSnapshot(entity, json, false), outcomes)));
        writes.put(
                RedisKeyKind.SNAPSHOTS,
                total.apply(cluster.runStep(
                        "Writing snapshots",
                        () -> SparkCluster.runOnEachPartition(
                                cluster.context().parallelize(snapshots, snapshots.size()), files))));
        return new Result(
                writes, wrongType.isEmpty() ? null : WrongTypeKeyRegistry.describe(redis, wrongType.size(), wrongType));
    }

    private <T> PartitionTask<T, TaskResult> task(ElementWriter<T> writing) {
        return partition -> {
            EnumMap<WriteOutcome, Long> outcomes = new EnumMap<>(WriteOutcome.class);
            try (RedisWriter writer = RedisWriter.fenced(redis, fence, Double.POSITIVE_INFINITY)) {
                while (partition.hasNext()) {
                    writing.write(partition.next(), writer, outcome -> outcomes.merge(outcome, 1L, Long::sum));
                }
                writer.flush();
                return new TaskResult(outcomes, writer.wrongTypeKeys());
            }
        };
    }

    private static RedisWriteCounts totalOf(List<TaskResult> tasks) {
        ToLongFunction<WriteOutcome> total = outcome -> tasks.stream()
                .mapToLong(task -> task.outcomes().getOrDefault(outcome, 0L))
                .sum();
        return new RedisWriteCounts(
                total.applyAsLong(WriteOutcome.WRITTEN),
                total.applyAsLong(WriteOutcome.SUPERSEDED),
                total.applyAsLong(WriteOutcome.LEFT_TO_DATA_PROCESSOR));
    }

    /** Items that have left the scene went with their profiles. */
    private void writeNewItems(SceneItems scene, RedisWriter writer, Consumer<WriteOutcome> outcomes) {
        for (long rank = 0; scene.items().hasNext(); rank++) {
            Mutation.OfProfile item = scene.items().next().mutation();
            writer.placeNewItem(
                    new RedisWrite.OfNewItem(item, scene.name()),
                    newItems.placementOf(item, scene.name(), rank),
                    outcomes);
        }
        writer.trimNewItems(scene.name(), newItems);
    }
}
