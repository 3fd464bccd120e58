package dev.openrec.recall.store;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.recall.model.ScoredItem;
import dev.openrec.serving.redis.RedisCommand;
import dev.openrec.serving.redis.RedisCommandQueue;
import dev.openrec.serving.redis.RedisEvictionMonitor;
import dev.openrec.serving.redis.RedisJsonKey;
import dev.openrec.serving.redis.RedisOwnerRecord;
import dev.openrec.serving.redis.RedisScript;
import dev.openrec.serving.redis.WriteOutcome;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.resps.Tuple;

/**
 * Writes a build's sorted sets to Redis in one pass, replacing each set atomically. A registry in Redis lists every key
 * that any pass has written, so stale sets can be told apart from another job's keys, even after a killed pass.
 */
public final class RedisRecallSetWriter implements AutoCloseable {
    private static final int FORMAT = 1;
    private static final int KEYS_PER_CALL = 200;
    private static final String KEY_REGISTRY = "openrec:recall:keys";

    /**
     * Names the build once Redis has all of it. During a pass it holds a random token instead: if the token is gone at
     * the end, Redis has lost keys meanwhile.
     */
    private static final RedisJsonKey<BuildMarker> BUILD_MARKER =
            new RedisJsonKey<>(RedisEvictionMonitor.RESTORE_MARKER_KEY, BuildMarker.class, FORMAT);

    private static final RedisScript REPLACE_SET =
            RedisScript.load(RedisRecallSetWriter.class, "replace-sorted-set.lua");
    private static final RedisScript DELETE_STALE_SETS =
            RedisScript.load(RedisRecallSetWriter.class, "delete-stale-sets.lua");
    private static final RedisScript COMPARE_AND_SET =
            RedisScript.load(RedisRecallSetWriter.class, "compare-and-set.lua");

    private final RedisAddress redis;
    private final RedisCommandQueue commands;
    private final BuildMarker inProgress =
            new BuildMarker(FORMAT, null, null, UUID.randomUUID().toString());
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
            BUILD_MARKER.set(jedis, inProgress);
            return 1
                    + jedis.zrangeWithScores(KEY_REGISTRY, -1, -1).stream()
                            .mapToLong(last -> (long) last.getScore())
                            .sum();
        });
        this.commands = RedisCommandQueue.open(redis);
    }

    /** Whether Redis has the whole build, with its similar items under keys that begin with {@code i2iTable}. */
    public static boolean has(RedisAddress redis, String build, String i2iTable) {
        return redis.call(BUILD_MARKER::get).equals(Optional.of(new BuildMarker(FORMAT, build, i2iTable, null)));
    }

    public void replace(String key, List<ScoredItem> members) {
        List<byte[]> arguments = RedisCommand.bytes(pass);
        members.forEach(member -> arguments.addAll(RedisCommand.bytes(member.score(), member.item())));
        commands.add(RedisCommand.script(REPLACE_SET, List.of(KEY_REGISTRY, key), arguments)
                .reportingTo(outcome -> written++));
    }

    /** Deletes the sets that only earlier passes wrote, and marks the build complete. */
    public RecallBuildPublisher.Written finish(String build, String i2iTable) {
        commands.flush();
        long deleted = 0;
        for (List<String> keys = staleKeys(); !keys.isEmpty(); keys = staleKeys()) {
            deleted += keys.size();
            commands.run(RedisCommand.script(
                    DELETE_STALE_SETS,
                    Stream.concat(Stream.of(KEY_REGISTRY), keys.stream()).toList(),
                    RedisCommand.bytes(pass)));
        }
        RedisCommand complete = RedisCommand.script(
                COMPARE_AND_SET,
                List.of(BUILD_MARKER.name()),
                List.of(
                        VersionedJsonDocuments.write(inProgress),
                        VersionedJsonDocuments.write(new BuildMarker(FORMAT, build, i2iTable, null))));
        if (commands.run(complete) != WriteOutcome.WRITTEN) {
            throw RedisOwnerRecord.lostKeysFailure(redis);
        }
        return new RecallBuildPublisher.Written(written, deleted);
    }

    @Override
    public void close() {
        commands.close();
    }

    private List<String> staleKeys() {
        return commands
                .connection()
                .callReconnectingIfIdle(jedis -> jedis.zrangeWithScores(KEY_REGISTRY, 0, KEYS_PER_CALL - 1))
                .stream()
                .filter(key -> key.getScore() < pass)
                .map(Tuple::getElement)
                .toList();
    }
}
