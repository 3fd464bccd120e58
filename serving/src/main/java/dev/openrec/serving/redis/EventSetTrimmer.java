package dev.openrec.serving.redis;

import static dev.openrec.client.connection.RedisConnection.pipelined;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.serving.RedisKeys;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/**
 * Removes the members whose scores are too old from every event set. A score is the time of the member's latest event, so
 * the removal is right whatever other jobs write meanwhile, and needs no fence.
 */
public final class EventSetTrimmer {
    private static final int MIN_KEYS_PER_STEP = 1000;

    private final RedisConnection connection;
    private byte[] cursor = ScanParams.SCAN_POINTER_START_BINARY;
    private long removed;

    EventSetTrimmer(RedisConnection connection) {
        this.connection = connection;
    }

    /** Removes the members that are older than this epoch second from all sets, and returns their number. */
    public static long trimAllBefore(long epochSecond, RedisAddress redis) {
        try (RedisConnection connection = RedisConnection.open(redis)) {
            EventSetTrimmer trimmer = new EventSetTrimmer(connection);
            while (trimmer.trimNext(MIN_KEYS_PER_STEP, key -> epochSecond - 1)) {}
            return trimmer.removed;
        }
    }

    /** Works like {@link #trimAllBefore}, for the given sets only. */
    public static long trimBefore(long epochSecond, Set<String> sets, RedisAddress redis) {
        try (RedisConnection connection = RedisConnection.open(redis)) {
            EventSetTrimmer trimmer = new EventSetTrimmer(connection);
            for (List<byte[]> keys : RedisCommand.partition(
                    sets.stream().map(key -> key.getBytes(UTF_8)).toList(), MIN_KEYS_PER_STEP)) {
                trimmer.trim(keys, key -> epochSecond - 1);
            }
            return trimmer.removed;
        }
    }

    /** Trims the next sets, and starts again after the last. This many calls reach every set. */
    void trimSome(long callsPerPass, ToLongFunction<String> lastExpiredScore) {
        long keys = connection.call(Jedis::dbSize);
        trimNext((int) Math.max(MIN_KEYS_PER_STEP, keys / callsPerPass), lastExpiredScore);
    }

    /** Returns false at the end of a pass. */
    private boolean trimNext(int keys, ToLongFunction<String> lastExpiredScore) {
        ScanParams sets = new ScanParams().match(RedisKeys.ANY_EVENT_SET).count(keys);
        ScanResult<byte[]> page = connection.call(jedis -> jedis.scan(cursor, sets));
        trim(page.getResult(), lastExpiredScore);
        cursor = page.getCursorAsBytes();
        return !page.isCompleteIteration();
    }

    private void trim(List<byte[]> keys, ToLongFunction<String> lastExpiredScore) {
        List<Object> replies = connection.call(pipelined(pipeline -> keys.forEach(key -> {
            long lastExpired = lastExpiredScore.applyAsLong(new String(key, UTF_8));
            if (lastExpired >= 0) {
                pipeline.zremrangeByScore(key, 0, (double) lastExpired);
            }
        })));
        RedisReader.failOnRefusal(replies, connection);
        replies.forEach(reply -> removed += reply instanceof Long members ? members : 0);
    }
}
