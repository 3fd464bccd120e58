package dev.openrec.server;

import dev.openrec.client.FeatureStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The server's metrics, for Prometheus. */
final class FeatureServerMetrics {
    private static final Duration[] LATENCY_BUCKETS = LongStream.of(1, 2, 5, 10, 25, 50, 100, 250, 1000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<Integer, Timer> requestsByStatus = new ConcurrentHashMap<>();
    private final Map<FeatureStatus, Counter> valuesByStatus = new EnumMap<>(FeatureStatus.class);

    FeatureServerMetrics(Supplier<Number> activeRequests) {
        for (FeatureStatus status : FeatureStatus.values()) {
            valuesByStatus.put(
                    status, registry.counter("openrec.serve.values", "status", OnlineFeaturesWriter.labelOf(status)));
        }
        Gauge.builder("openrec.serve.active.requests", activeRequests).register(registry);
        new JvmMemoryMetrics().bindTo(registry);
    }

    void recordRequest(int httpStatus, long nanos) {
        requestsByStatus
                .computeIfAbsent(
                        httpStatus,
                        code -> Timer.builder("openrec.serve.requests")
                                .tag("code", code.toString())
                                .serviceLevelObjectives(LATENCY_BUCKETS)
                                .register(registry))
                .record(nanos, TimeUnit.NANOSECONDS);
    }

    void recordValues(Map<FeatureStatus, Integer> counts) {
        valuesByStatus.forEach((status, counter) -> counter.increment(counts.getOrDefault(status, 0)));
    }

    String scrape() {
        return registry.scrape();
    }
}
