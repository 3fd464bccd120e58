package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.recall.Scored;
import dev.openrec.stores.files.StoredJson;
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
public final class RedisRankings implements AutoCloseable {
    private static final String REGISTER = "openrec:recall:keys";

    /** Names the build, but only while Redis has all of it. During a pass it has a token, which any loss takes with it. */
    private static final String MARK = "openrec:recall";

    private static final int FORMAT = 1;
    private static final int KEYS_PER_CALL = 200;

    private final RedisAddress redis;
    private final ScriptPipeline pipeline;
    private final byte[] underWay =
            StoredJson.write(new Mark(FORMAT, null, null, UUID.randomUUID().toString()));
    private final long pass;
    private long written;

    record Mark(
            int format,
            @Nullable String build,
            @Nullable String i2iTable,
            @Nullable String token) {}

    public RedisRankings(RedisAddress redis) {
        this.redis = redis;
        this.pass = redis.call(jedis -> {
            jedis.set(MARK.getBytes(UTF_8), underWay);
            return 1
                    + jedis.zrangeWithScores(REGISTER, -1, -1).stream()
                            .mapToLong(last -> (long) last.getScore())
                            .sum();
        });
        this.pipeline = new ScriptPipeline(redis, Double.POSITIVE_INFINITY);
    }

    /** Whether Redis has all of this build, in this table. */
    public static boolean has(RedisAddress redis, String build, String i2iTable) {
        return redis.call(jedis -> Optional.ofNullable(jedis.get(MARK.getBytes(UTF_8))))
                .flatMap(json -> StoredJson.readIfKnown(json, Mark.class, FORMAT))
                .equals(Optional.of(new Mark(FORMAT, build, i2iTable, null)));
    }

    /** After Redis has lost some keys. The next restore then writes the whole build again. */
    static void markIncomplete(Link link) {
        link.call(jedis -> jedis.unlink(MARK));
    }

    public void replace(String key, List<Scored> members) {
        List<byte[]> arguments = ScriptCall.bytes(pass);
        members.forEach(member -> arguments.addAll(ScriptCall.bytes(member.score(), member.item())));
        pipeline.send(new ScriptCall(Script.RANKING, List.of(REGISTER, key), arguments), outcome -> written++);
    }

    /** Deletes the keys of earlier passes that this one has not written, and returns how many those were. */
    public long finish(String build, String i2iTable) {
        pipeline.flush();
        long old = 0;
        for (List<String> keys = oldKeys(); !keys.isEmpty(); keys = oldKeys()) {
            old += keys.size();
            pipeline.run(new ScriptCall(
                    Script.OLD_RANKINGS,
                    Stream.concat(Stream.of(REGISTER), keys.stream()).toList(),
                    ScriptCall.bytes(pass)));
        }
        ScriptCall mark = new ScriptCall(
                Script.SWAP,
                List.of(MARK),
                List.of(underWay, StoredJson.write(new Mark(FORMAT, build, i2iTable, null))));
        if (pipeline.run(mark) != Outcome.WRITTEN) {
            throw Origin.lostKeys(redis);
        }
        return old;
    }

    public long written() {
        return written;
    }

    @Override
    public void close() {
        pipeline.close();
    }

    private List<String> oldKeys() {
        return pipeline
                .link()
                .callAfterAnyPause(jedis -> jedis.zrangeWithScores(REGISTER, 0, KEYS_PER_CALL - 1))
                .stream()
                .filter(key -> key.getScore() < pass)
                .map(Tuple::getElement)
                .toList();
    }
}
