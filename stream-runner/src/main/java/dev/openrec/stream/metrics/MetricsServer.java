package dev.openrec.stream.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Rejection;
import dev.openrec.stream.run.Vitals;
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

    public MetricsServer(InetSocketAddress address, Vitals vitals, Clock clock) {
        register(vitals, clock);
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw OpenrecException.because(
                    "Cannot serve metrics on " + address.getHostString() + ":" + address.getPort(), e);
        }
        server.createContext(
                "/metrics", exchange -> answer(exchange, 200, "text/plain; version=0.0.4", registry.scrape()));
        server.createContext("/health", exchange -> {
            Optional<String> trouble = vitals.troubleAt(clock.instant());
            answer(
                    exchange,
                    trouble.isEmpty() ? 200 : 503,
                    "text/plain",
                    trouble.orElse(vitals.phase().toString()) + "\n");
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

    private void register(Vitals vitals, Clock clock) {
        for (Vitals.Count count : Vitals.Count.values()) {
            FunctionCounter.builder(
                            PREFIX + count.name().toLowerCase(Locale.ROOT), vitals, of -> (double) of.get(count))
                    .register(registry);
        }
        for (Rejection.Reason reason : Rejection.Reason.values()) {
            FunctionCounter.builder(PREFIX + "rejected", vitals, of ->
                            (double) of.rejected().getOrDefault(reason.toString(), 0L))
                    .tag("reason", reason.toString())
                    .register(registry);
        }
        for (Vitals.Phase phase : Vitals.Phase.values()) {
            Gauge.builder(PREFIX + "phase", () -> vitals.phase() == phase ? 1 : 0)
                    .tag("phase", phase.toString())
                    .register(registry);
        }
        Gauge.builder(PREFIX + "lag", vitals::lag).register(registry);
        Gauge.builder(
                        PREFIX + "checkpoint.age",
                        () -> vitals.lastCheckpoint()
                                .map(last ->
                                        Duration.between(last, clock.instant()).toMillis() / 1000.0)
                                .orElse(Double.NaN))
                .baseUnit("seconds")
                .register(registry);
        new JvmMemoryMetrics().bindTo(registry);
    }

    private static void answer(HttpExchange exchange, int status, String type, String text) throws IOException {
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
