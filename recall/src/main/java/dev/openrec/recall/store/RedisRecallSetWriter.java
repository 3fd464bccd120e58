package dev.openrec.recall.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.history.files.StoredJson;
import dev.openrec.recall.model.ScoredItem;
import dev.openrec.serving.redis.RedisCommand;
import dev.openrec.serving.redis.RedisCommandQueue;
import dev.openrec.serving.redis.RedisEvictionMonitor;
import dev.openrec.serving.redis.RedisOwnership;
import dev.openrec.serving.redis.RedisScript;
import dev.openrec.serving.redis.WriteOutcome;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.resps.Tuple;

/**
 * One pass that puts a build's sorted sets in Redis, each in one step. A register there has every key that any pass has
 * written, so those that are left over can be told from another job's, even after a pass that was killed.
 */
public final class RedisRecallSetWriter implements AutoCloseable {
    private static final String KEY_REGISTRY = "openrec:recall:keys";

    /** Names the build, but only while Redis has all of it. During a pass it has a token, which any loss takes with it. */
    private static final String BUILD_MARKER_KEY = RedisEvictionMonitor.RESTORE_MARKER_KEY;

    private static final RedisScript REPLACE_SET =
            RedisScript.load(RedisRecallSetWriter.class, "replace-sorted-set.lua");
    private static final RedisScript DELETE_STALE_SETS =
            RedisScript.load(RedisRecallSetWriter.class, "delete-stale-sets.lua");
    private static final RedisScript COMPARE_AND_SET =
            RedisScript.load(RedisRecallSetWriter.class, "compare-and-set.lua");
    private static final int FORMAT = 1;
    private static final int KEYS_PER_CALL = 200;

    private final RedisAddress redis;
    private final RedisCommandQueue commands;
    private final byte[] inProgressMarker = StoredJson.write(
            new BuildMarker(FORMAT, null, null, UUID.randomUUID().toString()));
    private final long pass;
    private long written;

    record BuildMarker(
            int format,
            @Nullable String build,
            @Nullable String i2iTable,
            @Nullable String token) {}

    public RedisRecallSetWriter(RedisAddress redis) {
        this.redis = redis;
        this.pass = redis.call(jedis -> {
            jedis.set(BUILD_MARKER_KEY.getBytes(UTF_8), inProgressMarker);
            return 1
                    + jedis.zrangeWithScores(KEY_REGISTRY, -1, -1).stream()
                            .mapToLong(last -> (long) last.getScore())
                            .sum();
        });
        this.commands = RedisCommandQueue.open(redis);
    }

    /** Whether Redis has all of this build, in this table. */
    public static boolean has(RedisAddress redis, String build, String i2iTable) {
        return redis.call(jedis -> Optional.ofNullable(jedis.get(BUILD_MARKER_KEY.getBytes(UTF_8))))
                .flatMap(json -> StoredJson.readIfKnown(json, BuildMarker.class, FORMAT))
                .equals(Optional.of(new BuildMarker(FORMAT, build, i2iTable, null)));
    }

    public void replace(String key, List<ScoredItem> members) {
        List<byte[]> arguments = RedisCommand.bytes(pass);
        members.forEach(member -> arguments.addAll(RedisCommand.bytes(member.score(), member.item())));
        commands.add(RedisCommand.script(REPLACE_SET, List.of(KEY_REGISTRY, key), arguments)
                .reportingTo(outcome -> written++));
    }

    /** Deletes the keys of earlier passes that this one has not written, and returns how many those were. */
    public long finish(String build, String i2iTable) {
        commands.flush();
        long old = 0;
        for (List<String> keys = oldKeys(); !keys.isEmpty(); keys = oldKeys()) {
            old += keys.size();
            commands.run(RedisCommand.script(
                    DELETE_STALE_SETS,
                    Stream.concat(Stream.of(KEY_REGISTRY), keys.stream()).toList(),
                    RedisCommand.bytes(pass)));
        }
        RedisCommand mark = RedisCommand.script(
                COMPARE_AND_SET,
                List.of(BUILD_MARKER_KEY),
                List.of(inProgressMarker, StoredJson.write(new BuildMarker(FORMAT, build, i2iTable, null))));
        if (commands.run(mark) != WriteOutcome.WRITTEN) {
            throw RedisOwnership.lostKeysFailure(redis);
        }
        return old;
    }

    public long written() {
        return written;
    }

    @Override
    public void close() {
        commands.close();
    }

    private List<String> oldKeys() {
        return commands
                .connection()
                .callReconnectingIfIdle(jedis -> jedis.zrangeWithScores(KEY_REGISTRY, 0, KEYS_PER_CALL - 1))
                .stream()
                .filter(key -> key.getScore() < pass)
                .map(Tuple::getElement)
                .toList();
    }
}
