package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.compact.PublishedDefinitions;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.VersionedJsonDocuments;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;

/**
 * Keeps a catalog's definitions in Redis, where readers need them to decode compact snapshots. Earlier definitions stay, since
 * snapshots that were written under them may remain.
 */
public final class RedisDefinitionsPublisher {
    private final String field;
    private final String json;

    public RedisDefinitionsPublisher(Catalog catalog) {
        PublishedDefinitions definitions = PublishedDefinitions.of(catalog);
        field = RedisKeys.definitionsField(definitions.id());
        json = new String(VersionedJsonDocuments.write(definitions), UTF_8);
    }

    /** Stores the definitions, and makes them the current ones. It writes nothing if that is already so. */
    public long publish(Jedis jedis) {
        List<String> stored = jedis.hmget(RedisKeys.DEFINITIONS, field, RedisKeys.CURRENT_DEFINITIONS);
        return stored.equals(List.of(json, field))
                ? 0
                : jedis.hset(RedisKeys.DEFINITIONS, Map.of(field, json, RedisKeys.CURRENT_DEFINITIONS, field));
    }

    /** Publishes the definitions again if Redis has lost them, as it does when it evicts their key. */
    long restoreIfMissing(Jedis jedis) {
        return jedis.hexists(RedisKeys.DEFINITIONS, field) ? 0 : publish(jedis);
    }
}
