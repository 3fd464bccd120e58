package dev.openrec.serving.redis.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** One connection to Redis, which is the master of the moment if Sentinels watch it. Its failures come out in words. */
public final class RedisConnection implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
    private static final int REPLY_TIMEOUT_MILLIS = 60_000;
    private static final Duration SENTINEL_RETRY_DELAY = Duration.ofMinutes(1);

    private final RedisAddress redis;
    private final RedisAddress.Server server;
    private final int replyTimeoutMillis;
    private Jedis jedis;
    private long lastUsedNanos = System.nanoTime();
    private long askSentinelsFromNanos = System.nanoTime();

    private RedisConnection(RedisAddress redis, RedisAddress.Server server, int replyTimeoutMillis) {
        this.redis = redis;
        this.server = server;
        this.replyTimeoutMillis = replyTimeoutMillis;
        this.jedis = connect();
    }

    public static RedisConnection open(RedisAddress redis) {
        return open(redis, REPLY_TIMEOUT_MILLIS);
    }

    public static RedisConnection open(RedisAddress redis, int replyTimeoutMillis) {
        RedisAddress.Server server =
                redis.sentinel() == null ? redis.servers().get(0) : new RedisSentinelClient(redis).master();
        RedisConnection connection = new RedisConnection(redis, server, replyTimeoutMillis);
        try {
            connection.checkServerRole();
            return connection;
        } catch (OpenrecException e) {
            connection.close();
            throw e;
        }
    }

    static Jedis connect(
            RedisAddress.Server server,
            RedisCredentials credentials,
            @Nullable RedisTlsConfig tls,
            int database,
            int replyTimeoutMillis) {
        return new Jedis(
                new HostAndPort(server.host(), server.port()),
                credentials
                        .applyTo(DefaultJedisClientConfig.builder())
                        .sslOptions(tls == null ? null : tls.options())
                        .database(database)
                        .connectionTimeoutMillis(Math.min(CONNECT_TIMEOUT_MILLIS, replyTimeoutMillis))
                        .socketTimeoutMillis(replyTimeoutMillis)
                        .build());
    }

    public <T> T call(Function<Jedis, T> commands) {
        try {
            return commands.apply(jedis);
        } catch (JedisException e) {
            throw RedisErrors.translate(redis, e);
        } finally {
            lastUsedNanos = System.nanoTime();
        }
    }

    /** For commands that do not depend on this connection's earlier ones. Redis may be set to drop an idle client. */
    public <T> T callReconnectingIfIdle(Function<Jedis, T> commands) {
        if (System.nanoTime() - lastUsedNanos > TimeUnit.SECONDS.toNanos(1)) {
            try {
                call(Jedis::ping);
            } catch (OutageException dropped) {
                close();
                jedis = connect();
            }
        }
        return call(commands);
    }

    public boolean isBroken() {
        return jedis.isBroken();
    }

    /** A master that has been replaced goes on taking writes for a while, and they are lost. */
    public void checkStillMaster() {
        RedisAddress.Server master = server;
        try {
            if (redis.sentinel() != null && System.nanoTime() - askSentinelsFromNanos >= 0) {
                master = new RedisSentinelClient(redis).master();
            }
        } catch (OutageException noneAnswers) {
            // Redis itself still works, and waiting for them each time would hold it up.
            askSentinelsFromNanos = System.nanoTime() + SENTINEL_RETRY_DELAY.toNanos();
        }
        if (!master.equals(server)) {
            throw new OutageException("Redis at " + redis + " has failed over from " + server + " to " + master);
        }
    }

    @Override
    public void close() {
        try {
            jedis.close();
        } catch (JedisException broken) {
            // The failure that broke the connection has been reported.
        }
    }

    private Jedis connect() {
        try {
            // A port without TLS never answers a handshake.
            int patience = redis.tls() == null ? replyTimeoutMillis : CONNECT_TIMEOUT_MILLIS;
            Jedis connected = connect(server, redis.credentials(), redis.tls(), redis.database(), patience);
            connected.getConnection().setSoTimeout(replyTimeoutMillis);
            return connected;
        } catch (JedisException e) {
            throw RedisErrors.translateConnectFailure(redis, e);
        }
    }

    /** HELLO needs no permission. Before Redis 6 it is unknown, and the first command that matters tells instead. */
    private void checkServerRole() {
        List<String> hello = call(jedis -> {
            try {
                return ((List<?>) jedis.sendCommand(Protocol.Command.HELLO, "2"))
                        .stream()
                                .map(part -> part instanceof byte[] text ? new String(text, UTF_8) : "")
                                .toList();
            } catch (JedisDataException unknown) {
                return List.of();
            }
        });
        if (hello.contains("cluster")) {
            throw RedisErrors.clusterNotSupported(redis);
        }
        if (hello.contains("sentinel")) {
            throw new OpenrecException(
                    server + " is a Sentinel, not a Redis. Name it as redis+sentinel://" + server + "/MASTER.");
        }
        if (redis.sentinel() != null && hello.contains("replica")) {
            throw new OutageException("The Sentinels of " + redis + " name " + server + ", which is not a master yet");
        }
    }
}
