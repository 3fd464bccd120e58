package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.NewItems;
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
    private static final int PAGE = 1000;

    /** A set of up to this many members is read at one moment. That is twice what a {@code new:} set has by default. */
    private static final int MEMBERS_AT_ONCE = 2 * NewItems.DEFAULT_MAX_ITEMS;

    /** The Flink job's operators that write to Redis. */
    private static final List<String> LANE_GROUPS = List.of("entities", "profiles", "scenes");

    private final RedisAddress redis;
    private final Link link;

    /** A string. One of another Redis type has no bytes, and so differs from anything. */
    public record Value(boolean exists, byte[] bytes) {
        public String text() {
            return new String(bytes, UTF_8);
        }
    }

    /** A sorted set's scores; none if it does not exist, or has another type. */
    public record Members(Map<String, Double> scores, boolean wrongType) {
        public boolean exists() {
            return wrongType || !scores.isEmpty();
        }
    }

    public RedisReader(RedisAddress redis) {
        this.redis = redis;
        this.link = Link.open(redis);
    }

    public List<Value> values(List<String> keys) {
        return replies(keys, Pipeline::get).stream()
                .map(reply -> new Value(reply != null, reply instanceof byte[] bytes ? bytes : new byte[0]))
                .toList();
    }

    public List<Members> sets(List<String> keys) {
        List<Object> replies = replies(keys, (pipeline, key) -> pipeline.zrangeWithScores(key, 0, MEMBERS_AT_ONCE));
        List<Members> sets = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Map<String, Double> scores = new HashMap<>();
            if (replies.get(i) instanceof List<?> members) {
                (members.size() > MEMBERS_AT_ONCE ? scan(keys.get(i)) : members)
                        .stream()
                                .map(Tuple.class::cast)
                                .forEach(member -> scores.put(member.getElement(), member.getScore()));
            }
            sets.add(new Members(scores, replies.get(i) instanceof JedisException));
        }
        return sets;
    }

    /** The keys that match, by SCAN, so some may repeat. One that is not UTF-8 is none of ours, and is left out. */
    public Iterator<List<String>> keyPages(String pattern) {
        ScanParams matching = new ScanParams().match(pattern).count(PAGE);
        return new Iterator<>() {
            private byte @Nullable [] cursor = ScanParams.SCAN_POINTER_START_BINARY;

            @Override
            public boolean hasNext() {
                return cursor != null;
            }

            @Override
            public List<String> next() {
                ScanResult<byte[]> page = link.callAfterAnyPause(jedis -> jedis.scan(cursor, matching));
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
        return Receipt.in(link).map(Receipt::revision).orElse(0L);
    }

    /** Whether a stream's {@link Lane}s still owe writes that were refused because a batch job had begun. */
    public boolean areLanesBehind() {
        String batchJob = values(List.of(Origin.BATCH_KEY)).get(0).text();
        return Receipt.in(link)
                .map(Receipt::gate)
                .filter(gate -> !gate.batchJob().equals(batchJob)
                        || !LANE_GROUPS.stream().allMatch(group -> Lane.havePublished(link, group, gate.round())))
                .isPresent();
    }

    /** If a stream has written since the fence was fixed, gives it a moment to finish a flush, and returns true. */
    public boolean outwaitFlush(Fence fence) {
        boolean writing = streamRevision() > fence.revision();
        Pauses.sleep(Duration.ofSeconds(writing ? 1 : 0));
        return writing;
    }

    @Override
    public void close() {
        link.close();
    }

    private List<Tuple> scan(String key) {
        List<Tuple> members = new ArrayList<>();
        String cursor = ScanParams.SCAN_POINTER_START;
        do {
            String from = cursor;
            ScanResult<Tuple> page =
                    link.callAfterAnyPause(jedis -> jedis.zscan(key, from, new ScanParams().count(PAGE)));
            members.addAll(page.getResult());
            cursor = page.getCursor();
        } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        return members;
    }

    /** A key of another type gives its error as the reply. */
    private List<Object> replies(List<String> keys, BiConsumer<Pipeline, byte[]> read) {
        List<Object> replies = link.callAfterAnyPause(jedis -> {
            Pipeline pipeline = jedis.pipelined();
            keys.forEach(key -> read.accept(pipeline, key.getBytes(UTF_8)));
            return pipeline.syncAndReturnAll();
        });
        for (Object reply : replies) {
            if (reply instanceof JedisException e
                    && !String.valueOf(e.getMessage()).startsWith("WRONGTYPE")) {
                throw Failures.of(redis, e);
            }
        }
        return replies;
    }
}
