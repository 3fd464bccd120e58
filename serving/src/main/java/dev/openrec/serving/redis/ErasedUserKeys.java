package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.serving.RedisKeys;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The keys in Redis whose names hold the id of an erased user. They are found by a scan, since the list of erased users
 * has only hashes. Redis records the last erasure whose keys have been deleted, so that later jobs skip the scan.
 */
public record ErasedUserKeys(RedisAddress redis, ErasedUsers erased) {
    static final String KEY = "openrec:erased";

    static final String STREAM_KEY = "openrec:erased-by-stream";
    private static final int FORMAT = 1;
    private static final RedisJsonKey<Deleted> DELETED = new RedisJsonKey<>(KEY, Deleted.class, FORMAT);
    private static final RedisJsonKey<Deleted> DELETED_BY_STREAM =
            new RedisJsonKey<>(STREAM_KEY, Deleted.class, FORMAT);
    private static final int KEYS_PER_CALL = 500;

    private static final Pattern OF_ONE_USER = Pattern.compile(
            "(?:(?:mutation:|feature:|openrec:tie:|openrec:compact:)?user|openrec:rec-keys):\\{(.*)}", Pattern.DOTALL);

    /** Redis has no key from before the erasures up to this time. */
    record Deleted(int format, long upToMillis) {}

    /** Deletes all keys of the users who have been erased since a batch job or a stream last did so. */
    public void deleteOnce() {
        deleteOnce(DELETED, List.of(DELETED));
    }

    /**
     * Deletes all keys of the users who have been erased since a stream last did so. A batch job's deletion does not count,
     * since the stream's old state may have written keys after it.
     *
     * <p>A stream must call this before it publishes from a state that lacks those users. It must then publish the keys of
     * any who have come back.
     */
    public void deleteOnceForStream() {
        deleteOnce(DELETED_BY_STREAM, List.of(DELETED, DELETED_BY_STREAM));
    }

    private void deleteOnce(RedisJsonKey<Deleted> lastDeletion, List<RedisJsonKey<Deleted>> toUpdate) {
        if (erased.count() == 0) {
            return;
        }
        try (RedisConnection connection = RedisConnection.open(redis)) {
            byte[] record = connection.call(
                    jedis -> requireNonNullElse(jedis.get(lastDeletion.name().getBytes(UTF_8)), new byte[0]));
            long doneUpTo = lastDeletion.parse(record).map(Deleted::upToMillis).orElse(0L);
            if (doneUpTo >= erased.latestMillis()) {
                return;
            }
            RedisCommandQueue queue = new RedisCommandQueue(
                    connection, new RateLimitedCommandSender(connection, Double.POSITIVE_INFINITY));
            forEachPage(user -> erased.erasedAtMillis(user) > doneUpTo, page -> {
                for (List<String> keys : RedisCommand.partition(page, KEYS_PER_CALL)) {
                    queue.add(RedisCommand.script(
                            RedisScript.DELETE_ERASED,
                            Stream.concat(Stream.of(lastDeletion.name(), WrongTypeKeyRegistry.KEY), keys.stream())
                                    .toList(),
                            List.of(record)));
                }
            });
            queue.flush();
            for (RedisJsonKey<Deleted> key : toUpdate) {
                connection.callReconnectingIfIdle(jedis -> key.set(jedis, new Deleted(FORMAT, erased.latestMillis())));
            }
        }
    }

    /** Counts the keys of the erased users who pass the test. */
    public long count(Predicate<String> isCounted) {
        AtomicLong count = new AtomicLong();
        forEachPage(
                user -> erased.erasedAtMillis(user) != ErasedUsers.NOT_ERASED && isCounted.test(user),
                page -> count.addAndGet(page.size()));
        return count.get();
    }

    private void forEachPage(Predicate<String> isWanted, Consumer<List<String>> action) {
        try (RedisReader reader = new RedisReader(redis)) {
            reader.scanKeys("*{*")
                    .forEachRemaining(page -> action.accept(page.stream()
                            .filter(key -> usersIn(key).stream().anyMatch(isWanted))
                            .toList()));
        }
    }

    /** An id or a scene may hold the text that separates the two, so a key can have several readings. */
    private static List<String> usersIn(String key) {
        if (key.startsWith("event:{")) {
            return RedisKeys.usersOf(key);
        }
        if (key.startsWith("openrec:recs:{")) {
            // These keys end with a scene, where those of event sets end with a scene and an action.
            return RedisKeys.usersOf(key + ":");
        }
        Matcher ofOneUser = OF_ONE_USER.matcher(key);
        return ofOneUser.matches() ? List.of(ofOneUser.group(1)) : List.of();
    }
}
