package dev.openrec.server;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link FeatureServer}.
 *
 * @param token what a request must send as its bearer token; null to ask for none
 * @param tls null for plain HTTP
 * @param timeout how long a request waits for Redis
 */
public record FeatureServerConfig(
        InetSocketAddress address,
        @Nullable String token,
        @Nullable Keystore tls,
        Duration timeout,
        Limits limits) {
    public record Limits(int maxBodyBytes, int maxRows, int maxConcurrentRequests) {
        public static final Limits DEFAULT = new Limits(1 << 20, 5000, 64);
    }

    /** A PKCS #12 file with the server's key and certificate. */
    public record Keystore(Path file, String password) {
        @Override
        public String toString() {
            return file.toString();
        }
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
        return address + " " + limits;
    }
}
