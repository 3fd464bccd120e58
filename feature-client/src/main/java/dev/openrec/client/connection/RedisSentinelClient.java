package dev.openrec.client.connection;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** Asks a Redis's Sentinels about its master, one after another until one answers. They share the timeout. */
public record RedisSentinelClient(RedisAddress redis, int timeoutMillis) {
    private static final int MAX_TIMEOUT_MILLIS = 2_000;

    /**
     * The Sentinels that have failed to answer this process. They are asked last, so that each costs its timeout only
     * once.
     */
    private static final Set<RedisAddress.Server> UNRESPONSIVE = ConcurrentHashMap.newKeySet();

    public RedisSentinelClient(RedisAddress redis) {
        this(redis, Integer.MAX_VALUE);
    }

    RedisAddress.Server master() {
        List<String> address = ask(jedis -> Optional.ofNullable(jedis.sentinelGetMasterAddrByName(masterName())));
        return new RedisAddress.Server(address.get(0), Integer.parseInt(address.get(1)));
    }

    /** Returns the number of replicas, including those that are down. */
    public int replicaCount() {
        return ask(jedis -> Optional.of(jedis.sentinelReplicas(masterName()).size()));
    }

    private String masterName() {
        return requireNonNull(redis.sentinel()).master();
    }

    private <T> T ask(Function<Jedis, Optional<T>> question) {
        RedisCredentials login = requireNonNull(redis.sentinel()).credentials();
        List<OpenrecException> failures = new ArrayList<>();
        List<RedisAddress.Server> servers = new ArrayList<>(redis.servers());
        servers.sort(Comparator.comparing(Set.copyOf(UNRESPONSIVE)::contains));
        for (RedisAddress.Server server : servers) {
            try (Jedis jedis = RedisConnection.connect(
                    server,
                    login,
                    redis.tls(),
                    0,
                    Math.min(Math.max(1, timeoutMillis / servers.size()), MAX_TIMEOUT_MILLIS))) {
                Optional<T> answer = question.apply(jedis);
                if (answer.isPresent()) {
                    UNRESPONSIVE.remove(server);
                    return answer.get();
                }
                failures.add(new OpenrecException(
                        "The Sentinel at " + server + " watches no master named " + Strings.quote(masterName()) + "."));
            } catch (JedisException e) {
                UNRESPONSIVE.add(server);
                failures.add(RedisErrors.translateSentinelFailure(server, e));
            }
        }
        // A wrong password or master name is more useful to report than an unreachable Sentinel.
        throw failures.stream()
                .filter(failure -> !(failure instanceof OutageException))
                .findFirst()
                .orElse(failures.get(0));
    }
}
