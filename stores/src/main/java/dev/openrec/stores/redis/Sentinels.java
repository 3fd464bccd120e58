package dev.openrec.stores.redis;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** Asks a Redis's Sentinels, each in turn until one knows the master. */
record Sentinels(RedisAddress redis) {
    private static final int TIMEOUT_MILLIS = 2_000;

    /** Those that have failed to answer this process are asked last, so that each costs its timeout only once. */
    private static final Set<RedisAddress.Server> SILENT = ConcurrentHashMap.newKeySet();

    RedisAddress.Server master() {
        List<String> address = ask(jedis -> Optional.ofNullable(jedis.sentinelGetMasterAddrByName(name())));
        return new RedisAddress.Server(address.get(0), Integer.parseInt(address.get(1)));
    }

    /** Those that are down included. */
    int replicas() {
        return ask(jedis -> Optional.of(jedis.sentinelReplicas(name()).size()));
    }

    private String name() {
        return requireNonNull(redis.sentinel()).master();
    }

    private <T> T ask(Function<Jedis, Optional<T>> question) {
        Credentials login = requireNonNull(redis.sentinel()).credentials();
        List<OpenrecException> failures = new ArrayList<>();
        List<RedisAddress.Server> servers = new ArrayList<>(redis.servers());
        servers.sort(Comparator.comparing(Set.copyOf(SILENT)::contains));
        for (RedisAddress.Server server : servers) {
            try (Jedis jedis = Link.connect(server, login, redis.tls(), 0, TIMEOUT_MILLIS)) {
                Optional<T> answer = question.apply(jedis);
                if (answer.isPresent()) {
                    SILENT.remove(server);
                    return answer.get();
                }
                failures.add(new OpenrecException(
                        "The Sentinel at " + server + " watches no master named " + Text.quote(name()) + "."));
            } catch (JedisException e) {
                SILENT.add(server);
                failures.add(Failures.ofSentinel(server, e));
            }
        }
        // A wrong password or name says more than a Sentinel that is away.
        throw failures.stream()
                .filter(failure -> !(failure instanceof OutageException))
                .findFirst()
                .orElse(failures.get(0));
    }
}
