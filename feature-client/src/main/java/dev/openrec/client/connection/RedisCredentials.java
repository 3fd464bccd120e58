package dev.openrec.client.connection;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;

/** The user and password for a Redis or a Sentinel. {@link #toString} never shows the password. */
public record RedisCredentials(
        @Nullable String user, @Nullable String password) implements Serializable {
    public static final RedisCredentials NONE = new RedisCredentials(null, null);

    /** Takes the user or the password from {@code other} where these credentials have none. */
    RedisCredentials withDefaults(RedisCredentials other) {
        return new RedisCredentials(user != null ? user : other.user, password != null ? password : other.password);
    }

    /**
     * A user without a password gets an empty one, since Jedis would not send the user otherwise. An ACL user with
     * {@code nopass} accepts any password.
     */
    DefaultJedisClientConfig.Builder applyTo(DefaultJedisClientConfig.Builder config) {
        return config.user(user).password(user != null ? requireNonNullElse(password, "") : password);
    }

    /** Formats the credentials as they appear in a URL, with the password masked. */
    @Override
    public String toString() {
        return equals(NONE) ? "" : requireNonNullElse(user, "") + (password == null ? ":@" : ":***@");
    }
}
