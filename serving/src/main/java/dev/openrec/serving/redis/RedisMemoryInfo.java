package dev.openrec.serving.redis;

import dev.openrec.client.connection.RedisConnection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import redis.clients.jedis.exceptions.JedisDataException;

/** What Redis's INFO says about its memory. {@code maxmemory} is in bytes, and 0 for no limit. */
record RedisMemoryInfo(long usedMemory, long maxmemory, String policy, long evictedKeys) {
    /** Returns empty if INFO is disabled, or if the ACL user may not run it. */
    static Optional<RedisMemoryInfo> read(RedisConnection connection) {
        return connection.call(jedis -> {
            try {
                return Optional.of(parse(jedis.info("memory") + jedis.info("stats")));
            } catch (JedisDataException refusal) {
                if (!String.valueOf(refusal.getMessage()).matches("(?s)(NOPERM|ERR) .*")) {
                    throw refusal;
                }
                return Optional.empty();
            }
        });
    }

    /** The other policies evict only keys with a TTL, and none of the feature keys has one. */
    boolean policyEvictsAnyKey() {
        return policy.startsWith("allkeys");
    }

    boolean mayEvict() {
        return maxmemory > 0 && policyEvictsAnyKey();
    }

    /** Managed services leave some fields out. */
    private static RedisMemoryInfo parse(String info) {
        Map<String, String> fields = new HashMap<>();
        info.lines()
                .map(line -> line.split(":", 2))
                .filter(field -> field.length == 2)
                .forEach(field -> fields.put(field[0], field[1]));
        return new RedisMemoryInfo(
                Long.parseLong(fields.getOrDefault("used_memory", "0")),
                Long.parseLong(fields.getOrDefault("maxmemory", "0")),
                fields.getOrDefault("maxmemory_policy", ""),
                Long.parseLong(fields.getOrDefault("evicted_keys", "0")));
    }
}
