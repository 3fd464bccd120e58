package dev.openrec.serving.redis.connection;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;

/** What a Redis or a Sentinel is told on connecting. Its text never shows the password. */
public record RedisCredentials(
        @Nullable String user, @Nullable String password) implements Serializable {
    public static final RedisCredentials NONE = new RedisCredentials(null, null);

    /** Fills in what these leave out. */
    public RedisCredentials withDefaults(RedisCredentials other) {
        return new RedisCredentials(user != null ? user : other.user, password != null ? password : other.password);
    }

    /** Jedis sends a user only with a password, and an ACL user with {@code nopass} takes any. */
    DefaultJedisClientConfig.Builder applyTo(DefaultJedisClientConfig.Builder config) {
        return config.user(user).password(user != null ? requireNonNullElse(password, "") : password);
    }

    /** As in a URL. */
    @Override
    public String toString() {
        return equals(NONE) ? "" : requireNonNullElse(user, "") + (password == null ? ":@" : ":***@");
    }
}
