package dev.openrec.bench;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/**
 * Measures the delay from Kafka to Redis. It sends events to a running stream at a steady rate, and times how long a
 * sample of them takes to appear in the {@code event_count} of their user and item. It sends no deletes, so a count
 * shows which events have been applied.
 */
final class FreshnessMeasurement {
    static final int RATE = 5_000;
    static final int WARM_UP_SECONDS = 15;
    static final int TIMED_SECONDS = 60;
    private static final int ONE_IN = 100;
    private static final long PATIENCE_MILLIS = 120_000;
    private static final Pattern COUNT = Pattern.compile("\"event_count\":([0-9.E]+)");

    private final Jedis redis;
    private final Map<String, Long> counts = new HashMap<>();
    private final List<Probe> awaited = new ArrayList<>();
    private final List<Long> untiled = new ArrayList<>();
    private final List<Long> tiled = new ArrayList<>();

    private record Probe(String key, long count, long sentMillis) {}

    /** The distribution of the delays, in seconds. */
    record Latencies(int samples, double median, double p99) {
        static Latencies of(List<Long> millis) {
            List<Long> sorted = millis.stream().sorted().toList();
            int size = sorted.size();
            return size == 0
                    ? new Latencies(0, 0, 0)
                    : new Latencies(size, sorted.get(size / 2) / 1e3, sorted.get(size * 99 / 100) / 1e3);
        }

        boolean isUnder(double seconds) {
            return samples > 0 && p99 < seconds;
        }

        @Override
        public String toString() {
            return BenchmarkResultTable.text("p99 %.2f s, median %.2f s, of %,d", p99, median, samples);
        }
    }

    /** Reads the initial counts, so the stream must be idle. */
    FreshnessMeasurement(Jedis redis) {
        this.redis = redis;
        List<String> keys = List.copyOf(redis.keys("feature:*"));
        List<String> heads = headsOf(keys);
        for (int i = 0; i < keys.size(); i++) {
            counts.put(keys.get(i), countIn(heads.get(i)));
        }
    }

    Latencies untiled() {
        return Latencies.of(untiled);
    }

    Latencies tiled() {
        return Latencies.of(tiled);
    }

    /** Returns the stream's CPU microseconds for each message after the warm-up. */
    double run(BenchmarkTopic topic, BenchmarkProcess stream) throws IOException, InterruptedException {
        Instant start = Instant.now();
        int seconds = WARM_UP_SECONDS + TIMED_SECONDS;
        BenchmarkWorkload traffic = new BenchmarkWorkload(2, RATE * seconds, start, start.plusSeconds(seconds), 0);
        double cpuWhenWarm = 0;
        for (int number = 0; number < traffic.size() || !awaited.isEmpty(); Thread.sleep(20)) {
            long due = Math.min(traffic.size(), (System.currentTimeMillis() - start.toEpochMilli()) * RATE / 1000);
            for (; number < due; number++) {
                boolean timed = number >= RATE * WARM_UP_SECONDS && number % ONE_IN == 0;
                send(topic, traffic.message(number), timed);
            }
            stream.checkAlive();
            cpuWhenWarm = number <= RATE * WARM_UP_SECONDS ? stream.cpuSeconds() : cpuWhenWarm;
            pollProbes();
        }
        return (stream.cpuSeconds() - cpuWhenWarm) * 1e6 / (RATE * TIMED_SECONDS);
    }

    private void send(BenchmarkTopic topic, BenchmarkWorkload.GeneratedMessage message, boolean timed) {
        if (message.kind() == BenchmarkWorkload.Kind.INSERT) {
            for (String key :
                    List.of("feature:user:{" + message.user() + "}", "feature:item:{" + message.item() + "}")) {
                long count = counts.merge(key, 1L, Long::sum);
                if (timed) {
                    awaited.add(new Probe(key, count, System.currentTimeMillis()));
                }
            }
        }
        if (message.kind() != BenchmarkWorkload.Kind.DELETE) {
            topic.send(message);
        }
    }

    private void pollProbes() throws IOException {
        List<Probe> probes = List.copyOf(awaited);
        List<String> heads = headsOf(probes.stream().map(Probe::key).toList());
        awaited.clear();
        for (int i = 0; i < probes.size(); i++) {
            Probe probe = probes.get(i);
            long waited = System.currentTimeMillis() - probe.sentMillis();
            if (countIn(heads.get(i)) >= probe.count()) {
                (heads.get(i).contains("\"exactUntil\"") ? tiled : untiled).add(waited);
            } else if (waited > PATIENCE_MILLIS) {
                throw new IOException(probe.key() + " never reached " + probe.count() + " events");
            } else {
                awaited.add(probe);
            }
        }
    }

    private List<String> headsOf(List<String> keys) {
        try (Pipeline pipeline = redis.pipelined()) {
            List<Response<String>> heads =
                    keys.stream().map(key -> pipeline.getrange(key, 0, 400)).toList();
            pipeline.sync();
            return heads.stream().map(Response::get).toList();
        }
    }

    private static long countIn(String head) {
        Matcher count = COUNT.matcher(head);
        return count.find() ? (long) Double.parseDouble(count.group(1)) : 0;
    }
}
