package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.Keys;
import java.util.Optional;

/** Reads snapshots as they are served. */
public record RedisSnapshots(RedisAddress redis) {
    public Optional<byte[]> find(Entity entity) {
        return redis.call(
                jedis -> Optional.ofNullable(jedis.get(Keys.snapshot(entity).getBytes(UTF_8))));
    }
}
