package dev.openrec.stores.redis;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Text;
import dev.openrec.core.recall.Recommendations;
import dev.openrec.core.serving.Keys;
import dev.openrec.stores.files.StoredJson;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reads what the stream has published for a user. */
public record RedisRecommendations(RedisAddress redis) {
    /** With every scene's list, as of one moment. */
    public Optional<Recommendations> find(String userId) {
        String index = Keys.recommendationKeys(userId);
        List<byte[]> values = redis.call(jedis -> {
            List<String> keys;
            List<byte[]> found;
            do {
                keys = jedis.lrange(index, 0, -1);
                found = keys.isEmpty()
                        ? List.of()
                        : jedis.mget(ScriptCall.bytes(keys.toArray()).toArray(byte[][]::new));
            } while (!Set.copyOf(keys).equals(Set.copyOf(jedis.lrange(index, 0, -1))));
            return found;
        });
        return values.stream()
                .filter(Objects::nonNull)
                .map(json -> parse(userId, json))
                .filter(lists -> userId.equals(lists.userId()))
                .reduce(Recommendations::and);
    }

    private Recommendations parse(String userId, byte[] json) {
        try {
            return StoredJson.read(json, Recommendations.class, Recommendations.FORMAT);
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read the list of user " + Text.quote(userId) + " in " + redis, e);
        }
    }
}
