package dev.openrec.serving.redis;

import dev.openrec.client.connection.RedisAddress;
import org.jspecify.annotations.Nullable;

/**
 * Records in Redis up to which erasure or expiry its keys have been refreshed. The components' names are part of the
 * stored format.
 *
 * @param version the version of the exclusions that Redis is in line with
 * @param newestExpiredEvent the field of that name in the stream's checkpoint, as it was just before the refresh
 * @param firstPass the random id of an unfinished expiry's first pass over Redis, or null if there is none
 */
public record RedisRemovalRecord(
        int format,
        long version,
        long newestExpiredEvent,
        @Nullable String firstPass) {
    static final String KEY = "openrec:removals";
    private static final int FORMAT = 1;
    private static final RedisJsonKey<RedisRemovalRecord> STORED =
            new RedisJsonKey<>(KEY, RedisRemovalRecord.class, FORMAT);

    public static RedisRemovalRecord of(long version, long newestExpiredEvent) {
        return new RedisRemovalRecord(FORMAT, version, newestExpiredEvent, null);
    }

    public RedisRemovalRecord withFirstPass(String id) {
        return new RedisRemovalRecord(FORMAT, version, newestExpiredEvent, id);
    }

    /** A Redis without the record has had no removal. */
    public static RedisRemovalRecord readFrom(RedisAddress redis) {
        return redis.call(STORED::get).orElse(of(0, 0));
    }

    public void writeTo(RedisAddress redis) {
        redis.call(jedis -> STORED.set(jedis, this));
    }
}
