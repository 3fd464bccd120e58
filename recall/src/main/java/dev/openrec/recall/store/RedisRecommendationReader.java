package dev.openrec.recall.store;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.recall.model.UserRecommendations;
import dev.openrec.serving.redis.RedisCommand;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reads the recommendations that the stream has published to Redis for a user. */
public record RedisRecommendationReader(RedisAddress redis) {
    /** Returns the lists of all the user's scenes. It reads again if the stream changes the set of scenes meanwhile. */
    public Optional<UserRecommendations> find(String userId) {
        String index = RecallKeys.recommendationIndex(userId);
        List<byte[]> values = redis.call(jedis -> {
            List<String> keys;
            List<byte[]> found;
            do {
                keys = jedis.lrange(index, 0, -1);
                found = keys.isEmpty()
                        ? List.of()
                        : jedis.mget(RedisCommand.bytes(keys.toArray()).toArray(byte[][]::new));
            } while (!Set.copyOf(keys).equals(Set.copyOf(jedis.lrange(index, 0, -1))));
            return found;
        });
        return values.stream()
                .filter(Objects::nonNull)
                .map(json -> parse(userId, json))
                .filter(lists -> userId.equals(lists.userId()))
                .reduce(UserRecommendations::concat);
    }

    private UserRecommendations parse(String userId, byte[] json) {
        try {
            return VersionedJsonDocuments.read(json, UserRecommendations.class, UserRecommendations.FORMAT);
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read the list of user " + Strings.quote(userId) + " in " + redis, e);
        }
    }
}
