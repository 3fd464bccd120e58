package dev.openrec.client.connection;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Translates Jedis's exceptions into messages for the user. A failure that may be temporary becomes an {@link
 * OutageException}.
 */
public final class RedisErrors {
    private static final Pattern CLUSTER_ERROR = Pattern.compile("(MOVED|CLUSTERDOWN|CROSSSLOT) .*|.* in cluster mode");
    private static final Pattern FAILOVER_ERROR =
            Pattern.compile("(?s).*\\b(READONLY|LOADING|MASTERDOWN|NOREPLICAS) .*");

    private RedisErrors() {}

    public static OpenrecException translate(RedisAddress redis, JedisException e) {
        if (CLUSTER_ERROR.matcher(String.valueOf(e.getMessage())).matches()) {
            return clusterNotSupported(redis);
        }
        return describe("Redis at " + redis, e);
    }

    /** Adds a hint about TLS if the server accepted the connection and then went silent or hung up. */
    static OpenrecException translateConnectFailure(RedisAddress redis, JedisException e) {
        boolean silent = e.getCause() instanceof SocketTimeoutException;
        boolean hungUp = e instanceof JedisConnectionException
                && String.valueOf(e.getMessage()).matches(".*(Connection reset|end of stream).*");
        if (redis.tls() == null ? !hungUp : !silent) {
            return translate(redis, e);
        }
        return describe(
                "Redis at " + redis
                        + (redis.tls() == null ? " (does that port need rediss://?)" : " (has that port TLS?)"),
                e);
    }

    static OpenrecException translateSentinelFailure(RedisAddress.Server server, JedisException e) {
        if (String.valueOf(e.getMessage()).startsWith("ERR unknown command")) {
            return new OpenrecException(server + " is not a Sentinel. Name a Redis as redis://" + server + ".");
        }
        return describe(
                "the Sentinel at " + server
                        + (e instanceof JedisConnectionException ? "" : " (see redis.sentinel.password)"),
                e);
    }

    static OpenrecException clusterNotSupported(RedisAddress redis) {
        return new OpenrecException(
                "Redis at " + redis + " is part of a Cluster, which is not supported: keys that"
                        + " must change together would lie in different slots. Use a single Redis, with Sentinel for failover.");
    }

    /** Describes the refusal of one command in a pipeline, naming the keys that the command touched. */
    public static String describeRefusedWrite(RedisAddress redis, List<String> keys, JedisException e) {
        return "Redis at " + redis + " refused a write to " + String.join(" and ", keys) + ": "
                + String.valueOf(e.getMessage()).replaceFirst("\\.? script: .*", "");
    }

    public static boolean isCausedByFailover(JedisException e) {
        return FAILOVER_ERROR.matcher(String.valueOf(e.getMessage())).matches();
    }

    private static OpenrecException describe(String server, JedisException e) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return OpenrecException.because(
                        "The certificate of " + server + " is not accepted (see redis.tls.ca-file and redis.tls.check)",
                        e);
            }
            if (cause instanceof SSLException
                    && String.valueOf(cause.getMessage()).matches(".*alert: .*(certificate|unknown_ca).*")) {
                return OpenrecException.because(
                        "The client certificate is not accepted by " + server + " (see redis.tls.keystore)", e);
            }
        }
        if (e instanceof JedisConnectionException) {
            return new OutageException(
                    "Cannot reach " + server, e.getSuppressed().length > 0 ? e.getSuppressed()[0] : e);
        }
        String refused = Character.toUpperCase(server.charAt(0)) + server.substring(1) + " refused a command";
        boolean credentials = e instanceof JedisAccessControlException
                || String.valueOf(e.getMessage()).matches("NOAUTH.*|ERR (AUTH|DB index).*");
        return credentials ? OpenrecException.because(refused, e) : new OutageException(refused, e);
    }
}
