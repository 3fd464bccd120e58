package dev.openrec.serving.redis;

import static dev.openrec.client.connection.RedisConnection.pipelined;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.RedisKeyKind;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.resps.Tuple;

/**
 * Lists the sorted sets that a stream could not write, because Redis has a key of another type under the same name. The
 * list is stored in Redis, so that all of the stream's processes see it. A key stays listed after it has been replaced
 * or deleted, until the stream publishes everything again, since its set lacks the writes that were skipped.
 */
public final class WrongTypeKeyRegistry {
    static final String KEY = "openrec:wrong-type";

    /** The list is a sorted set, in which a key's score is its state. */
    private static final double WRONG = 0;

    private static final double REPLACED = 1;
    private static final int KEYS_PER_CHECK = 1000;
    private static final int MAX_KEYS_NAMED = 3;

    private final RedisConnection connection;

    WrongTypeKeyRegistry(RedisConnection connection) {
        this.connection = connection;
    }

    /** Returns a message that names the first few of {@code count} keys, and the remedy. */
    public static String describe(RedisAddress redis, long count, Collection<String> inOrder) {
        return "Redis at " + redis + " has " + count + (count == 1 ? " key" : " keys")
                + " of the wrong type (WRONGTYPE), where openrec cannot write its sorted sets: "
                + inOrder.stream().limit(MAX_KEYS_NAMED).map(Strings::quote).collect(Collectors.joining(", "))
                + (count > MAX_KEYS_NAMED ? " and " + (count - MAX_KEYS_NAMED) + " more" : "")
                + ". Run 'openrec verify " + OptionNameInMessage.REPAIR + "' to replace "
                + (count == 1 ? "it." : "them.");
    }

    /**
     * If Redis refused a command with WRONGTYPE, returns the event set or {@code new:} set among the command's keys.
     */
    static Optional<String> suspectedKey(List<String> keys, JedisException refusal) {
        return keys.stream()
                .filter(key -> String.valueOf(refusal.getMessage()).contains("WRONGTYPE"))
                .filter(key -> RedisKeyKind.of(key)
                        .filter(EnumSet.of(RedisKeyKind.NEW_ITEMS, RedisKeyKind.EVENT_SETS)::contains)
                        .isPresent())
                .findFirst();
    }

    /** Returns the keys that exist and are not sorted sets. */
    static Set<String> findWrongType(Collection<String> keys, RedisConnection connection) {
        Set<String> wrong = new HashSet<>();
        if (!keys.isEmpty()) {
            Iterator<Object> types = connection
                    .call(pipelined(pipeline -> keys.forEach(pipeline::type)))
                    .iterator();
            for (String key : keys) {
                if (!Set.<Object>of("zset", "none").contains(types.next())) {
                    wrong.add(key);
                }
            }
        }
        return wrong;
    }

    void add(Collection<String> keys) {
        score(keys, WRONG);
    }

    /** Checks the listed keys again. Returns true if the list is not empty and every key in it has been replaced. */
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

    /** Drops the replaced keys from the list, once the stream has begun to publish everything. */
    void forgetReplaced() {
        connection.call(jedis -> jedis.zremrangeByScore(KEY, REPLACED, REPLACED));
    }

    Optional<String> problem() {
        long count = connection.call(jedis -> jedis.zcount(KEY, WRONG, WRONG));
        return count == 0
                ? Optional.empty()
                : Optional.of(describe(connection.address(), count, firstUnreplaced(MAX_KEYS_NAMED)));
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
