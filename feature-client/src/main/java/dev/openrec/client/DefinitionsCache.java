package dev.openrec.client;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.client.connection.RedisConnectionPool;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.compact.PublishedDefinitions;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.RedisKeys;
import java.io.IOException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The definitions that a client has read from Redis. Those with one id never change, so each is read only once. */
final class DefinitionsCache {
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private static final String NOT_IN_REDIS = "The definitions in Redis have no";
    private static final String NOTHING_IN_REDIS =
            "Redis has no definitions until a stream, a rebuild or a backfill writes to it, and there is no built-in";

    private final RedisConnectionPool redis;
    private final Map<Long, Map<String, KindDefinitions>> byId = new ConcurrentHashMap<>();

    /** No catalog may change a built-in feature, so these suit any snapshot whose own definitions are not in Redis. */
    private final Map<String, KindDefinitions> builtIn;

    /** Stays as it is while Redis has no definitions, as after a flush. */
    private volatile Map<String, KindDefinitions> lastCurrent;

    DefinitionsCache(RedisConnectionPool redis) {
        this.redis = redis;
        PublishedDefinitions definitions = PublishedDefinitions.of(BuiltInFeatures.CATALOG);
        builtIn = prepare(definitions, NOTHING_IN_REDIS);
        lastCurrent = builtIn;
        byId.put(definitions.id(), prepare(definitions, NOT_IN_REDIS));
    }

    /** Takes the value of {@link RedisKeys#CURRENT_DEFINITIONS}, which is null if Redis has none. */
    Map<String, KindDefinitions> current(@Nullable String field) {
        Map<String, KindDefinitions> named =
                field == null || !field.matches("[0-9a-f]{16}") ? null : find(HexFormat.fromHexDigitsToLong(field));
        if (named != null) {
            lastCurrent = named;
        }
        return named != null ? named : lastCurrent;
    }

    /** Asks Redis which definitions are current. */
    Map<String, KindDefinitions> readCurrent() {
        return current(readField(RedisKeys.CURRENT_DEFINITIONS));
    }

    Map<String, KindDefinitions> lastCurrent() {
        return lastCurrent;
    }

    Map<String, KindDefinitions> builtIn() {
        return builtIn;
    }

    /** Returns null if Redis lacks these definitions. */
    @Nullable
    Map<String, KindDefinitions> find(long id) {
        Map<String, KindDefinitions> known = byId.get(id);
        String json = known == null ? readField(RedisKeys.definitionsField(id)) : null;
        return json == null ? known : byId.computeIfAbsent(id, absent -> prepare(parse(json), NOT_IN_REDIS));
    }

    static KindDefinitions ofKind(String kind, Map<String, KindDefinitions> definitions) {
        KindDefinitions found = definitions.get(kind);
        if (found == null) {
            throw new UnknownNameException(
                    definitions.values().iterator().next().whyUnknown + " kind of entity " + Strings.quote(kind) + ".",
                    kind,
                    definitions.keySet());
        }
        return found;
    }

    private @Nullable String readField(String field) {
        return redis.call(jedis -> Optional.ofNullable(jedis.hget(RedisKeys.DEFINITIONS, field)))
                .orElse(null);
    }

    private static PublishedDefinitions parse(String json) {
        try {
            JsonNode document = JSON.readTree(json);
            if (document.path("format").asInt() > PublishedDefinitions.FORMAT) {
                throw new OpenrecException("A later release of openrec has written " + RedisKeys.DEFINITIONS
                        + " in Redis. Upgrade this reader.");
            }
            return JSON.treeToValue(document, PublishedDefinitions.class);
        } catch (IOException e) {
            throw OpenrecException.because(
                    RedisKeys.DEFINITIONS + " in Redis is damaged, and the next stream or backfill writes it again", e);
        }
    }

    private static Map<String, KindDefinitions> prepare(PublishedDefinitions definitions, String whyUnknown) {
        Map<String, KindDefinitions> byKind = new LinkedHashMap<>();
        definitions
                .entities()
                .forEach((kind, entity) -> byKind.put(kind, new KindDefinitions(kind, entity, whyUnknown)));
        return byKind;
    }
}
