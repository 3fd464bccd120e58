package dev.openrec.stream.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves {@code /metrics} for Prometheus, and {@code /health}. */
public final class MetricsServer implements AutoCloseable {
    private static final String PREFIX = "openrec.stream.";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    public MetricsServer(InetSocketAddress address, StreamMetrics metrics, Clock clock) {
        register(metrics, clock);
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw OpenrecException.because(
                    "Cannot serve metrics on " + address.getHostString() + ":" + address.getPort(), e);
        }
        server.createContext(
                "/metrics", exchange -> respond(exchange, 200, "text/plain; version=0.0.4", registry.scrape()));
        server.createContext("/health", exchange -> {
            Optional<String> problem = metrics.healthProblemAt(clock.instant());
            respond(
                    exchange,
                    problem.isEmpty() ? 200 : 503,
                    "text/plain",
                    problem.orElse(metrics.phase().toString()) + "\n");
        });
        server.setExecutor(threads);
        server.start();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        registry.close();
    }

    private void register(StreamMetrics metrics, Clock clock) {
        for (StreamMetrics.Counter counter : StreamMetrics.Counter.values()) {
            FunctionCounter.builder(
                            PREFIX + counter.name().toLowerCase(Locale.ROOT), metrics, of -> (double) of.get(counter))
                    .register(registry);
        }
        for (RejectionException.Reason reason : RejectionException.Reason.values()) {
            FunctionCounter.builder(PREFIX + "rejected", metrics, of ->
                            (double) of.rejected().getOrDefault(reason.toString(), 0L))
                    .tag("reason", reason.toString())
                    .register(registry);
        }
        for (StreamMetrics.Phase phase : StreamMetrics.Phase.values()) {
            Gauge.builder(PREFIX + "phase", () -> metrics.phase() == phase ? 1 : 0)
                    .tag("phase", phase.toString())
                    .register(registry);
        }
        Gauge.builder(PREFIX + "lag", metrics::lag).register(registry);
        Gauge.builder(
                        PREFIX + "checkpoint.age",
                        () -> metrics.lastCheckpoint()
                                .map(last ->
                                        Duration.between(last, clock.instant()).toMillis() / 1000.0)
                                .orElse(Double.NaN))
                .baseUnit("seconds")
                .register(registry);
        new JvmMemoryMetrics().bindTo(registry);
    }

    private static void respond(HttpExchange exchange, int status, String type, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(UTF_8);
            boolean head = exchange.getRequestMethod().equals("HEAD");
            exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
            exchange.sendResponseHeaders(status, head ? -1 : body.length);
            if (!head) {
                exchange.getResponseBody().write(body);
            }
        }
    }
}
