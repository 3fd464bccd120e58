package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.UsageException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/** Where Redis is. Its text never shows the password. */
public record RedisAddress(
        String host,
        int port,
        int database,
        @Nullable String user,
        @Nullable String password) implements Serializable {

    public static final int DEFAULT_PORT = 6379;

    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
    private static final int REPLY_TIMEOUT_MILLIS = 60_000;

    // java.net.URI refuses host names with an underscore, which containers have, and quotes the password when it does.
    private static final Pattern URL = Pattern.compile("(?:redis://)?(?:(?:(?<user>[^:/]*):)?(?<password>.*)@)?"
            + "(?<host>\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::(?<port>[0-9]{1,5}))?(?:/(?<database>[0-9]{1,5})?)?");

    public static RedisAddress parse(String url) {
        Matcher parts = URL.matcher(url);
        try {
            if (parts.matches() && (url.startsWith("redis://") || !url.contains("://"))) {
                int port = Integer.parseInt(requireNonNullElse(parts.group("port"), "" + DEFAULT_PORT));
                if (port > 0 && port <= 65_535) {
                    return new RedisAddress(
                            parts.group("host"),
                            port,
                            Integer.parseInt(requireNonNullElse(parts.group("database"), "0")),
                            decoded(parts.group("user")),
                            decoded(parts.group("password")));
                }
            }
        } catch (IllegalArgumentException badEscape) {
            // Its message would quote part of the password.
        }
        throw new UsageException(
                "The Redis address must look like redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], with % written as %25.");
    }

    /** Runs some commands on a connection of their own. */
    <T> T call(Function<Jedis, T> commands) {
        try (Jedis jedis = connect()) {
            return commands.apply(jedis);
        } catch (JedisException e) {
            throw failure(e);
        }
    }

    Jedis connect() {
        return connect(REPLY_TIMEOUT_MILLIS);
    }

    Jedis connect(int replyTimeoutMillis) {
        return new Jedis(
                new HostAndPort(host, port),
                DefaultJedisClientConfig.builder()
                        .user(user)
                        .password(password)
                        .database(database)
                        .connectionTimeoutMillis(CONNECT_TIMEOUT_MILLIS)
                        .socketTimeoutMillis(replyTimeoutMillis)
                        .build());
    }

    OpenrecException failure(JedisException e) {
        if (e instanceof JedisConnectionException) {
            Throwable cause = e.getSuppressed().length > 0 ? e.getSuppressed()[0] : e;
            return new OutageException("Cannot reach Redis at " + this, cause);
        }
        String refused = "Redis at " + this + " refused a command";
        boolean credentials = e instanceof JedisAccessControlException
                || String.valueOf(e.getMessage()).matches("NOAUTH.*|ERR (AUTH|DB index).*");
        return credentials ? OpenrecException.because(refused, e) : new OutageException(refused, e);
    }

    String refusal(List<String> keys, JedisException e) {
        return "Redis at " + this + " refused a write to " + String.join(" and ", keys) + ": "
                + String.valueOf(e.getMessage()).replaceFirst("\\.? script: .*", "");
    }

    @Override
    public String toString() {
        return "redis://" + (password == null ? "" : requireNonNullElse(user, "") + ":***@") + host + ":" + port
                + (database == 0 ? "" : "/" + database);
    }

    private static @Nullable String decoded(@Nullable String part) {
        return part == null || part.isEmpty() ? null : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    }
}
