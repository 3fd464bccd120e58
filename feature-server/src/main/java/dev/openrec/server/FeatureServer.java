package dev.openrec.server;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.client.FeatureClient;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Serves the features that a {@link FeatureClient} reads, on Jetty. It starts even while Redis is down. */
public final class FeatureServer implements AutoCloseable {
    /** How long {@link #close} waits for running requests, besides their timeout for Redis. */
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(10);

    /** Threads and connections for Jetty itself, for refusals, and for the paths that the limit on requests does not cover. */
    private static final int SPARE_THREADS = 32;

    private static final int SPARE_CONNECTIONS = 4;
    private static final int ACCEPT_QUEUE_SIZE = 1024;

    /** This is the largest buffer that Jetty's pool reuses. A reply with all features takes about 5 KB for each row. */
    private static final int OUTPUT_BUFFER_BYTES = 64 * 1024;

    private final FeatureServerConfig config;
    private final FeatureClient client;
    private final Server server;
    private final ServerConnector connector;
    private final GracefulHandler drain;

    /** Returns once the server listens. */
    public FeatureServer(FeatureServerConfig config, RedisAddress redis, Clock clock, ProgressListener log) {
        int maxRequests = config.limits().maxConcurrentRequests();
        this.config = config;
        this.server = new Server(new QueuedThreadPool(maxRequests + SPARE_THREADS));
        this.connector = connectorFor(config, server);
        this.client = FeatureClient.builder(redis)
                .timeout(config.timeout())
                .maxConnections(maxRequests + SPARE_CONNECTIONS)
                .clock(clock)
                .build();
        FeatureRequestHandler handler = new FeatureRequestHandler(config, client, log);
        this.drain = new GracefulHandler(handler);
        ErrorHandler errors = new ErrorHandler();
        errors.setDefaultResponseMimeType("application/json");
        server.setErrorHandler(errors);
        server.setHandler(drain);
        server.addConnector(connector);
        handler.checkRedis();
        try {
            server.start();
        } catch (Exception e) {
            stop();
            throw OpenrecException.because(
                    "Cannot listen on " + config.address().getHostString() + ":"
                            + config.address().getPort(),
                    requireNonNullElse(e.getCause(), e));
        }
    }

    /** Returns the server's address, with the port that the system has chosen if the settings gave 0. */
    public URI uri() {
        return HttpURI.from(
                        config.tls() == null ? "http" : "https",
                        config.address().getHostString(),
                        connector.getLocalPort(),
                        "")
                .toURI();
    }

    /** Stops taking requests, waits for those that are running, and stops. */
    @Override
    public void close() {
        var unused = connector.shutdown();
        drain.shutdown()
                .completeOnTimeout(null, DRAIN_TIMEOUT.plus(config.timeout()).toMillis(), TimeUnit.MILLISECONDS)
                .join();
        stop();
    }

    private void stop() {
        try (client) {
            LifeCycle.stop(server);
        }
    }

    private static ServerConnector connectorFor(FeatureServerConfig config, Server server) {
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        http.setIdleTimeout(RequestBody.TIMEOUT.plus(config.timeout()).toMillis());
        http.setOutputBufferSize(OUTPUT_BUFFER_BYTES);
        FeatureServerConfig.Keystore keystore = config.tls();
        if (keystore != null) {
            // Callers may use an address that the certificate does not name, as a load balancer's health check does.
            http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
        }
        ServerConnector connector = new ServerConnector(
                server, keystore == null ? null : tlsFrom(keystore), new HttpConnectionFactory(http));
        connector.setHost(config.address().getAddress().getHostAddress());
        connector.setPort(config.address().getPort());
        connector.setAcceptQueueSize(ACCEPT_QUEUE_SIZE);
        connector.setShutdownIdleTimeout(DRAIN_TIMEOUT.toMillis());
        return connector;
    }

    private static SslContextFactory.Server tlsFrom(FeatureServerConfig.Keystore keystore) {
        SslContextFactory.Server tls = new SslContextFactory.Server();
        try (InputStream in = Files.newInputStream(keystore.file())) {
            KeyStore keys = KeyStore.getInstance("PKCS12");
            keys.load(in, keystore.password().toCharArray());
            if (!hasPrivateKey(keys)) {
                throw new OpenrecException(
                        keystore.file() + " has no private key. It must have the server's key and certificate.");
            }
            tls.setKeyStore(keys);
        } catch (IOException | GeneralSecurityException e) {
            throw OpenrecException.because(
                    "Cannot open " + keystore.file() + " as a PKCS #12 file with the password given", e);
        }
        tls.setKeyStorePassword(keystore.password());
        return tls;
    }

    private static boolean hasPrivateKey(KeyStore keys) throws KeyStoreException {
        for (String alias : Collections.list(keys.aliases())) {
            if (keys.isKeyEntry(alias)) {
                return true;
            }
        }
        return false;
    }
}
