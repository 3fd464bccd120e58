package dev.openrec.rebuild.recompute;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedFileFolder;
import dev.openrec.history.tables.EntityEventTable;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.task.ShuffleFile;
import dev.openrec.history.task.ShuffleReader;
import dev.openrec.history.task.ShuffleWriter;
import dev.openrec.history.task.TaskRunner;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;

/**
 * Reads from a generation's tables everything that Redis should serve. Each {@code each} method runs the caller's task
 * once for each bucket, and returns the tasks' results.
 *
 * @param shuffles a temporary folder that every task can read
 */
public record RecomputedServingData(TaskRunner runner, GenerationTables tables, SortedFileFolder shuffles) {
    /** Returns a copy that runs at most {@link #maxConcurrentTasks} tasks, so that they can share a rate limit. */
    public RecomputedServingData oneTaskPerCore() {
        return new RecomputedServingData(runner.oneTaskPerCore(), tables, shuffles);
    }

    public int maxConcurrentTasks() {
        return runner.cores();
    }

    public <R extends Serializable> List<R> eachBucket(String step, TaskRunner.Task<GenerationBucketReader, R> task) {
        FileLocation root = shuffles.root();
        return runner.run(step, tables.buckets(), (bucket, scratch) -> {
            try (GenerationBucketReader reader = new GenerationBucketReader(root, bucket)) {
                return task.run(reader, scratch);
            }
        });
    }

    public <R extends Serializable> List<R> eachProfile(
            String step, EntityType type, BatchRedisKeyFilter filter, PartitionTask<ResolvedProfile, R> task) {
        if (hasNoProfiles()) {
            return List.of();
        }
        return eachBucket(
                step,
                (bucket, scratch) -> task.run(PeekingIterator.filtering(
                        ResolvedProfile.allIn(bucket.ledger(), type),
                        profile -> filter.accepts(
                                RedisKeys.profile(type, profile.mutation().identity()), null))));
    }

    public <R extends Serializable> List<R> eachScene(
            String step, BatchRedisKeyFilter filter, PartitionTask<NewestItemsOfScene, R> task) {
        if (hasNoProfiles()) {
            return List.of();
        }
        List<ShuffleFile> items = shuffleFromBuckets(step, (bucket, out) -> {
            for (Iterator<ResolvedProfile> all = ResolvedProfile.allIn(bucket.ledger(), EntityType.ITEM);
                    all.hasNext(); ) {
                NewestItemsOfScene.send(all.next(), filter, out);
            }
        });
        return eachShuffled(step, items, sorted -> task.run(NewestItemsOfScene.group(sorted)));
    }

    /**
     * Computes the event sets from the events. The task gets each set as a non-empty iterator over its members,
     * including the members to be removed.
     */
    public <R extends Serializable> List<R> eachEventSet(
            String step, BatchRedisKeyFilter filter, PartitionTask<Iterator<EventSetMember>, R> task) {
        return eachBucket(step, (bucket, scratch) -> {
            Iterator<EventSetMember> members = PeekingIterator.filtering(
                    PeekingIterator.flatMapping(
                            bucket.events().of(EntityKind.USER),
                            event -> event.members().iterator()),
                    member -> filter.accepts(member.key(), new EntityRef(EntityKind.USER, member.userId())));
            try (EventSetMemberAggregation sets = new EventSetMemberAggregation(scratch)) {
                return task.run(sets.groupBySet(members));
            }
        });
    }

    /** The task gets the live events of every entity that a mutation names. */
    public <R extends Serializable> List<R> eachEntity(
            String step, BatchRedisKeyFilter filter, PartitionTask<EntityEvents, R> task) {
        return eachBucket(
                step,
                (bucket, scratch) -> task.run(PeekingIterator.mapping(
                        PeekingIterator.filtering(
                                PeekingIterator.groupAdjacent(
                                        bucket.events().all(), EntityEventTable.EntityEvent::entity, events -> events),
                                events -> filter.accepts(
                                        RedisKeys.snapshot(events.peek().entity()),
                                        events.peek().entity())),
                        events -> EntityEvents.of(events, scratch))));
    }

    /** The task gets the Redis keys that have the form of openrec's keys, but that no mutation names. */
    public <R extends Serializable> List<R> eachOrphanKey(
            String step, RedisAddress redis, BatchRedisKeyFilter filter, PartitionTask<String, R> task) {
        return OrphanRedisKeyFinder.run(step, this, redis, filter, task);
    }

    /** Sends entries from one bucket's tables to the buckets of a shuffle. */
    public interface BucketEmitter extends Serializable {
        void emit(GenerationBucketReader bucket, ShuffleWriter out) throws IOException;
    }

    public List<ShuffleFile> shuffleFromBuckets(String step, BucketEmitter emitter) {
        SortedFileFolder folder = shuffles;
        int buckets = tables.buckets().size();
        return runner.run(step, TaskRunner.split(tables.buckets(), 2 * runner.cores()), (some, scratch) -> {
            try (ShuffleWriter out = new ShuffleWriter(folder, buckets)) {
                for (GenerationBucket bucket : some) {
                    try (GenerationBucketReader reader = new GenerationBucketReader(folder.root(), bucket)) {
                        emitter.emit(reader, out);
                    }
                }
                return out.finish();
            }
        });
    }

    /** Runs the task on the sorted entries of each bucket that has any, and then deletes the shuffle's files. */
    public <R extends Serializable> List<R> eachShuffled(
            String step, List<ShuffleFile> files, PartitionTask<SortedEntry, R> task) {
        List<R> results =
                runner.run(step, ShuffleFile.bucketsIn(files).stream().boxed().toList(), (bucket, scratch) -> {
                    try (ShuffleReader in = new ShuffleReader(scratch)) {
                        return task.run(in.read(files, bucket));
                    }
                });
        ShuffleFile.deleteAll(files);
        return results;
    }

    private boolean hasNoProfiles() {
        return tables.counts().users()
                        + tables.counts().items()
                        + tables.counts().deletedProfiles()
                == 0;
    }
}
