package dev.openrec.serving.redis;

import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.resps.Tuple;

/**
 * The keys of another type that stand where a sorted set belongs, and that a stream has therefore passed over. They are
 * listed in Redis, where all of a stream's processes see them. A key that has been replaced or deleted stays in the list
 * until the stream publishes everything again, since its set may lack what was passed over.
 */
public final class WrongTypeKeyRegistry {
    private static final String KEY = "openrec:wrong-type";

    /** The scores in the list. */
    private static final double WRONG = 0;

    private static final double REPLACED = 1;
    private static final int KEYS_PER_CHECK = 1000;
    private static final int MAX_KEYS_NAMED = 3;

    private final RedisAddress redis;
    private final RedisConnection connection;

    WrongTypeKeyRegistry(RedisAddress redis, RedisConnection connection) {
        this.redis = redis;
        this.connection = connection;
    }

    /** Names the first few of {@code count} keys, and the remedy. */
    public static String describe(RedisAddress redis, long count, Collection<String> inOrder) {
        return "Redis at " + redis + " has " + count + (count == 1 ? " key" : " keys")
                + " of the wrong type (WRONGTYPE), where openrec cannot write its sorted sets: "
                + inOrder.stream().limit(MAX_KEYS_NAMED).map(Strings::quote).collect(Collectors.joining(", "))
                + (count > MAX_KEYS_NAMED ? " and " + (count - MAX_KEYS_NAMED) + " more" : "")
                + ". Run 'openrec verify --repair' to replace " + (count == 1 ? "it." : "them.");
    }

    /** The served sorted set among the keys of a command, if Redis has refused the command for a key's type. */
    static Optional<String> suspectedKey(List<String> keys, JedisException refusal) {
        return keys.stream()
                .filter(key -> String.valueOf(refusal.getMessage()).contains("WRONGTYPE"))
                .filter(key -> RedisKeyKind.of(key)
                        .filter(EnumSet.of(RedisKeyKind.NEW_ITEMS, RedisKeyKind.EVENT_SETS)::contains)
                        .isPresent())
                .findFirst();
    }

    /** Those of the keys that exist and are not sorted sets. */
    static Set<String> findWrongType(Collection<String> keys, RedisConnection connection) {
        Iterator<Object> types = connection
                .call(jedis -> {
                    Pipeline pipeline = jedis.pipelined();
                    keys.forEach(pipeline::type);
                    return pipeline.syncAndReturnAll();
                })
                .iterator();
        Set<String> wrong = new HashSet<>();
        for (String key : keys) {
            if (!Set.<Object>of("zset", "none").contains(types.next())) {
                wrong.add(key);
            }
        }
        return wrong;
    }

    void add(Collection<String> keys) {
        score(keys, WRONG);
    }

    /** Looks at the listed keys again, and returns whether there are some and all of those have been replaced. */
    boolean areAllReplaced() {
        if (!connection.call(jedis -> jedis.exists(KEY))) {
            return false;
        }
        for (List<String> listed = firstUnreplaced(KEYS_PER_CHECK);
                !listed.isEmpty();
                listed = firstUnreplaced(KEYS_PER_CHECK)) {
            Set<String> stillWrong = findWrongType(listed, connection);
            score(listed.stream().filter(key -> !stillWrong.contains(key)).toList(), REPLACED);
            if (!stillWrong.isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** For a stream that has begun to publish everything. */
    void forgetReplaced() {
        connection.call(jedis -> jedis.zremrangeByScore(KEY, REPLACED, REPLACED));
    }

    Optional<String> problem() {
        long count = connection.call(jedis -> jedis.zcount(KEY, WRONG, WRONG));
        return count == 0 ? Optional.empty() : Optional.of(describe(redis, count, firstUnreplaced(MAX_KEYS_NAMED)));
    }

    private List<String> firstUnreplaced(int count) {
        return connection.call(jedis -> jedis.zrangeWithScores(KEY, 0, count - 1L)).stream()
                .filter(key -> key.getScore() < REPLACED)
                .map(Tuple::getElement)
                .toList();
    }

    private void score(Collection<String> keys, double score) {
        if (!keys.isEmpty()) {
            connection.call(jedis ->
                    jedis.zadd(KEY, keys.stream().collect(Collectors.toMap(key -> key, key -> score))));
        }
    }
}
