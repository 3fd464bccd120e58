package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.Optional;

/** Reads snapshots as they are served. */
public record RedisSnapshotReader(RedisAddress redis) {
    public Optional<byte[]> find(Entity entity) {
        return redis.call(jedis ->
                Optional.ofNullable(jedis.get(RedisKeys.snapshot(entity).getBytes(UTF_8))));
    }
}
