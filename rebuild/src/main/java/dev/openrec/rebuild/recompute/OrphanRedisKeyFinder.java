package dev.openrec.rebuild.recompute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedFileFolder;
import dev.openrec.history.tables.BucketHash;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.task.ShuffleFile;
import dev.openrec.history.task.ShuffleWriter;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the Redis keys that no mutation names. It compares them in a shuffle, so neither list has to fit in memory. */
final class OrphanRedisKeyFinder {
    private static final int MAX_RECENT_KEYS = 1000;
    private static final byte[] NAMED = {1};
    private static final byte[] STORED = {};

    private OrphanRedisKeyFinder() {}

    static <R extends Serializable> List<R> run(
            String step,
            RecomputedServingData data,
            RedisAddress redis,
            BatchRedisKeyFilter filter,
            PartitionTask<String, R> task) {
        SortedFileFolder folder = data.shuffles();
        int buckets = data.tables().buckets().size();
        List<ShuffleFile> files = new ArrayList<>(
                data.shuffleFromBuckets(step, (bucket, out) -> send(namedKeys(bucket), NAMED, filter, out)));
        files.addAll(data.runner().run(step, List.of(redis), (address, scratch) -> {
            try (RedisReader reader = new RedisReader(address);
                    ShuffleWriter out = new ShuffleWriter(folder, buckets)) {
                Iterator<String> keys = PeekingIterator.flatMapping(reader.scanKeys("*"), List::iterator);
                send(PeekingIterator.filtering(keys, key -> RedisKeyKind.of(key).isPresent()), STORED, filter, out);
                return out.finish();
            }
        }));
        return data.eachShuffled(
                step,
                files,
                sorted -> task.run(PeekingIterator.mapping(
                        PeekingIterator.filtering(
                                PeekingIterator.groupAdjacent(
                                        sorted, entry -> ByteBuffer.wrap(entry.key()), PeekingIterator::next),
                                first -> first.presentValue().length == 0),
                        entry -> new String(entry.key(), UTF_8))));
    }

    private static void send(Iterator<String> keys, byte[] mark, BatchRedisKeyFilter filter, ShuffleWriter out)
            throws IOException {
        Set<String> recent = new HashSet<>();
        while (keys.hasNext()) {
            String key = keys.next();
            if (recent.size() > MAX_RECENT_KEYS) {
                recent.clear();
            }
            if (recent.add(key) && filter.accepts(key, null)) {
                out.add(BucketHash.bucketOf(BucketHash.of(key), out.buckets()), key.getBytes(UTF_8), mark);
            }
        }
    }

    private static Iterator<String> namedKeys(GenerationBucketReader bucket) {
        List<Iterator<String>> keys = new ArrayList<>();
        for (EntityType type : List.of(EntityType.USER, EntityType.ITEM)) {
            keys.add(PeekingIterator.flatMapping(
                    PeekingIterator.flatMapping(bucket.ledger().profiles(type), records -> records),
                    record -> Stream.concat(
                                    Stream.of(RedisKeys.profile(
                                            type, record.mutation().identity())),
                                    Stream.ofNullable(record.profile().scene()).map(RedisKeys::newItems))
                            .iterator()));
        }
        keys.add(PeekingIterator.flatMapping(bucket.events().all(), event -> {
            String snapshot = RedisKeys.snapshot(event.entity());
            List<EventSetMember> members = event.entity().kind() == EntityKind.USER ? event.members() : List.of();
            return (members.isEmpty()
                            ? List.of(snapshot)
                            : List.of(snapshot, members.get(0).key()))
                    .iterator();
        }));
        return PeekingIterator.flatMapping(keys.iterator(), some -> some);
    }
}
