package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import dev.openrec.serving.redis.connection.RedisErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;
import redis.clients.jedis.resps.Tuple;

/** Reads what Redis serves, many keys at a time. To learn whether a live job has changed a value, ask afterwards. */
public final class RedisReader implements AutoCloseable {
    private static final int SCAN_PAGE_SIZE = 1000;

    /** A set of up to this many members is read at one moment. That is twice what a {@code new:} set has by default. */
    private static final int MEMBERS_AT_ONCE = 2 * NewItemsRule.DEFAULT_MAX_ITEMS;

    /** The Flink job's operators that write to Redis. */
    private static final List<String> SUBTASK_GROUPS = List.of("entities", "profiles", "scenes");

    private final RedisAddress redis;
    private final RedisConnection connection;

    /** A string. One of another Redis type has no bytes, and so differs from anything. */
    public record StringValue(boolean exists, byte[] bytes) {
        public String text() {
            return new String(bytes, UTF_8);
        }
    }

    /** A sorted set's scores; none if it does not exist, or has another type. */
    public record SortedSetValue(Map<String, Double> scores, boolean wrongType) {
        public boolean exists() {
            return wrongType || !scores.isEmpty();
        }
    }

    public RedisReader(RedisAddress redis) {
        this.redis = redis;
        this.connection = RedisConnection.open(redis);
    }

    public List<StringValue> readStrings(List<String> keys) {
        return replies(keys, Pipeline::get).stream()
                .map(reply -> new StringValue(reply != null, reply instanceof byte[] bytes ? bytes : new byte[0]))
                .toList();
    }

    public List<SortedSetValue> readSortedSets(List<String> keys) {
        List<Object> replies = replies(keys, (pipeline, key) -> pipeline.zrangeWithScores(key, 0, MEMBERS_AT_ONCE));
        List<SortedSetValue> sets = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Map<String, Double> scores = new HashMap<>();
            if (replies.get(i) instanceof List<?> members) {
                (members.size() > MEMBERS_AT_ONCE ? scan(keys.get(i)) : members)
                        .stream()
                                .map(Tuple.class::cast)
                                .forEach(member -> scores.put(member.getElement(), member.getScore()));
            }
            sets.add(new SortedSetValue(scores, replies.get(i) instanceof JedisException));
        }
        return sets;
    }

    /** The keys that match, by SCAN, so some may repeat. One that is not UTF-8 is none of ours, and is left out. */
    public Iterator<List<String>> scanKeys(String pattern) {
        ScanParams matching = new ScanParams().match(pattern).count(SCAN_PAGE_SIZE);
        return new Iterator<>() {
            private byte @Nullable [] cursor = ScanParams.SCAN_POINTER_START_BINARY;

            @Override
            public boolean hasNext() {
                return cursor != null;
            }

            @Override
            public List<String> next() {
                ScanResult<byte[]> page = connection.callReconnectingIfIdle(jedis -> jedis.scan(cursor, matching));
                cursor = page.isCompleteIteration() ? null : page.getCursorAsBytes();
                return page.getResult().stream()
                        .filter(key -> Arrays.equals(key, new String(key, UTF_8).getBytes(UTF_8)))
                        .map(key -> new String(key, UTF_8))
                        .toList();
            }
        };
    }

    /** That of the last batch that a stream has written, or 0. */
    public long streamRevision() {
        return CommitMarker.readFrom(connection).map(CommitMarker::revision).orElse(0L);
    }

    /** Whether a stream's {@link SubtaskRedisWriter}s still owe writes that were refused because a batch job had begun. */
    public boolean hasSubtaskWithRefusedWrites() {
        String batchJob =
                readStrings(List.of(RedisOwnership.BATCH_JOB_KEY)).get(0).text();
        return CommitMarker.readFrom(connection)
                .map(CommitMarker::epochFence)
                .filter(gate -> !gate.batchJobToken().equals(batchJob)
                        || !SUBTASK_GROUPS.stream()
                                .allMatch(group ->
                                        SubtaskRedisWriter.allHavePublished(connection, group, gate.inputEpoch())))
                .isPresent();
    }

    /** If a stream has written since the fence was fixed, gives it a moment to finish a flush, and returns true. */
    public boolean waitIfStreamIsWriting(RevisionFence fence) {
        boolean writing = streamRevision() > fence.revision();
        Pauses.sleep(Duration.ofSeconds(writing ? 1 : 0));
        return writing;
    }

    @Override
    public void close() {
        connection.close();
    }

    private List<Tuple> scan(String key) {
        List<Tuple> members = new ArrayList<>();
        String cursor = ScanParams.SCAN_POINTER_START;
        do {
            String from = cursor;
            ScanResult<Tuple> page = connection.callReconnectingIfIdle(
                    jedis -> jedis.zscan(key, from, new ScanParams().count(SCAN_PAGE_SIZE)));
            members.addAll(page.getResult());
            cursor = page.getCursor();
        } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        return members;
    }

    /** A key of another type gives its error as the reply. */
    private List<Object> replies(List<String> keys, BiConsumer<Pipeline, byte[]> read) {
        List<Object> replies = connection.callReconnectingIfIdle(jedis -> {
            Pipeline pipeline = jedis.pipelined();
            keys.forEach(key -> read.accept(pipeline, key.getBytes(UTF_8)));
            return pipeline.syncAndReturnAll();
        });
        for (Object reply : replies) {
            if (reply instanceof JedisException e
                    && !String.valueOf(e.getMessage()).startsWith("WRONGTYPE")) {
                throw RedisErrors.translate(redis, e);
            }
        }
        return replies;
    }
}
