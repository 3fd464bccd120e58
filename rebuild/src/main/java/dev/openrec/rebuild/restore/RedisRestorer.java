package dev.openrec.rebuild.restore;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.recompute.BatchRedisKeyFilter;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.EventSetMemberAggregation;
import dev.openrec.rebuild.recompute.NewestItemsOfScene;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.recompute.ResolvedProfile;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import dev.openrec.serving.redis.WrongTypeKeyRegistry;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Writes a generation's values to Redis from the executors, one {@link RedisKeyKind} after another. */
public record RedisRestorer(RedisAddress redis, RedisRevisionFence fence, NewItemsRule newItems)
        implements Serializable {
    private interface ElementWriter<T> extends Serializable {
        void write(T element, RedisWriter writer, Consumer<WriteOutcome> outcomes) throws IOException;
    }

    private record TaskResult(EnumMap<WriteOutcome, Long> outcomes, Set<String> wrongTypeKeys)
            implements Serializable {}

    /**
     * {@code wrongType} describes the keys that were skipped for having the wrong Redis type, or is null if none was.
     */
    public record Result(
            Map<RedisKeyKind, WriteCounts> writes, @Nullable String wrongType) {}

    /** The number of writes that ended with each {@link WriteOutcome}. */
    public record WriteCounts(long written, long superseded, long leftToOtherJob) {}

    public Result run(RecomputedServingData data, Catalog catalog, EntityEvents.SnapshotSpec spec) {
        PartitionTask<ResolvedProfile, TaskResult> profiles =
                task((profile, writer, outcomes) -> writer.write(profile.toWrite(), outcomes));
        PartitionTask<Iterator<EventSetMember>, TaskResult> eventSets =
                task((members, writer, outcomes) -> writer.writeEventSet(members, outcomes));
        BatchRedisKeyFilter all = BatchRedisKeyFilter.ALL;
        Map<RedisKeyKind, List<TaskResult>> results = new EnumMap<>(RedisKeyKind.class);
        results.put(RedisKeyKind.ITEMS, data.eachProfile("Writing items", EntityType.ITEM, all, profiles));
        results.put(RedisKeyKind.NEW_ITEMS, data.eachScene("Writing new: sets", all, task(this::writeNewItems)));
        results.put(RedisKeyKind.USERS, data.eachProfile("Writing users", EntityType.USER, all, profiles));
        results.put(RedisKeyKind.EVENT_SETS, data.eachBucket("Writing event sets", (bucket, scratch) -> {
            try (EventSetMemberAggregation sets = new EventSetMemberAggregation(scratch)) {
                return eventSets.run(sets.groupBySet(bucket.state().eventSetMembers()));
            }
        }));
        PartitionTask<Snapshot, TaskResult> snapshots =
                task((snapshot, writer, outcomes) -> writer.write(new RedisWrite.OfSnapshot(snapshot), outcomes));
        results.put(
                RedisKeyKind.SNAPSHOTS,
                data.eachBucket(
                        "Writing snapshots",
                        (bucket, scratch) -> snapshots.run(PeekingIterator.mapping(
                                bucket.state().entities(),
                                stored -> bucket.state()
                                        .featuresOf(stored, catalog)
                                        .snapshot(spec.asOf(), spec.tiling())))));

        Map<RedisKeyKind, WriteCounts> writes = new EnumMap<>(RedisKeyKind.class);
        SortedSet<String> wrongType = new TreeSet<>();
        results.forEach((kind, tasks) -> {
            writes.put(kind, totalOf(tasks));
            tasks.forEach(task -> wrongType.addAll(task.wrongTypeKeys()));
        });
        return new Result(
                writes, wrongType.isEmpty() ? null : WrongTypeKeyRegistry.describe(redis, wrongType.size(), wrongType));
    }

    private <T> PartitionTask<T, TaskResult> task(ElementWriter<T> elementWriter) {
        return partition -> {
            EnumMap<WriteOutcome, Long> outcomes = new EnumMap<>(WriteOutcome.class);
            try (RedisWriter writer = RedisWriter.fenced(redis, fence, Double.POSITIVE_INFINITY)) {
                while (partition.hasNext()) {
                    elementWriter.write(partition.next(), writer, outcome -> outcomes.merge(outcome, 1L, Long::sum));
                }
                writer.flush();
                return new TaskResult(outcomes, writer.wrongTypeKeys());
            }
        };
    }

    private static WriteCounts totalOf(List<TaskResult> tasks) {
        ToLongFunction<WriteOutcome> total = outcome -> tasks.stream()
                .mapToLong(task -> task.outcomes().getOrDefault(outcome, 0L))
                .sum();
        return new WriteCounts(
                total.applyAsLong(WriteOutcome.WRITTEN),
                total.applyAsLong(WriteOutcome.SUPERSEDED),
                total.applyAsLong(WriteOutcome.LEFT_TO_DATA_PROCESSOR));
    }

    /** Items that have left the scene were already removed from its set when their profiles were written. */
    private void writeNewItems(NewestItemsOfScene scene, RedisWriter writer, Consumer<WriteOutcome> outcomes) {
        for (long rank = 0; scene.items().hasNext(); rank++) {
            Mutation.OfProfile item = scene.items().next().profile();
            writer.placeNewItem(
                    new RedisWrite.OfNewItem(item, scene.name()),
                    newItems.placementOf(item, scene.name(), rank),
                    outcomes);
        }
        writer.trimNewItems(scene.name(), newItems);
    }
}
