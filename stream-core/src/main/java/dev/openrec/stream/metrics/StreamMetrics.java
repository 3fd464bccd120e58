package dev.openrec.stream.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.RejectionException;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.TopicConsumer;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A running stream's counters, phase, lag and health. This class is thread-safe. */
public final class StreamMetrics {
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofMinutes(2);

    /** What the stream is currently doing. */
    public enum Phase {
        STARTING,
        LOADING_HISTORY,
        CATCHING_UP,
        REPUBLISHING,
        RUNNING,
        PAUSED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /**
     * Totals since the process started. Work that is repeated after an outage counts again. Metrics' names derive from
     * these constants.
     */
    public enum Counter {
        RECORDS,
        FILTERED,
        ERASED,
        EXPIRED,
        LATE_EVENTS,
        HISTORY_LINES_READ,
        HISTORY_JUNK,
        HISTORY_LINES_WRITTEN,
        HISTORY_FILES_WRITTEN,
        SNAPSHOTS,
        HBASE_ROWS,
        HBASE_KEYS_TOO_LONG,
        OUTAGES,
        RECALL_USERS_WRITTEN,
        RECALL_NAMES_TOO_LONG
    }

    /** What problems are reported for. */
    public enum Store {
        KAFKA,
        HISTORY,
        REDIS,
        CATALOG
    }

    private final Map<Store, List<String>> problems = new ConcurrentSkipListMap<>();
    private final Map<Counter, AtomicLong> counts = new EnumMap<>(Counter.class);
    private final Map<String, Long> rejected = new ConcurrentHashMap<>();
    private final Map<KafkaPartition, TopicConsumer.EpochOffset> lastRejected = new HashMap<>();
    private volatile Phase phase = Phase.STARTING;
    private volatile @Nullable StreamOutageStatus pause;
    private volatile long lag;
    private volatile Instant lastHeartbeat;
    private volatile @Nullable Instant lastCheckpoint;

    public StreamMetrics(Instant start) {
        Stream.of(Counter.values()).forEach(counter -> counts.put(counter, new AtomicLong()));
        lastHeartbeat = start;
    }

    public long get(Counter counter) {
        return requireNonNull(counts.get(counter)).get();
    }

    /** Returns the number of rejected records for each reason. */
    public Map<String, Long> rejected() {
        return new TreeMap<>(rejected);
    }

    public Phase phase() {
        return pause != null ? Phase.PAUSED : phase;
    }

    public long lag() {
        return lag;
    }

    public Optional<Instant> lastCheckpoint() {
        return Optional.ofNullable(lastCheckpoint);
    }

    /** Returns why the stream is unhealthy, or empty if it is healthy. */
    public Optional<String> healthProblemAt(Instant now) {
        StreamOutageStatus paused = pause;
        if (paused != null) {
            return Optional.of("paused: " + paused.reason());
        }
        return lastHeartbeat.plus(HEARTBEAT_TIMEOUT).isBefore(now)
                ? Optional.of("stuck since " + lastHeartbeat)
                : problems().stream().findFirst();
    }

    /** Returns one sentence for each current problem that does not stop the stream. */
    public List<String> problems() {
        return problems.values().stream().flatMap(List::stream).toList();
    }

    /** Returns the problems that the store had before. */
    public List<String> replaceProblems(Store store, List<String> current) {
        return requireNonNullElse(problems.put(store, List.copyOf(current)), List.of());
    }

    public void add(Counter counter, long amount) {
        requireNonNull(counts.get(counter)).addAndGet(amount);
    }

    /**
     * Counts a rejected record, unless it was already counted before an outage. Returns whether the record is the first
     * with its reason.
     */
    public synchronized boolean countRejected(TopicConsumer.TopicRecord record, RejectionException rejection) {
        TopicConsumer.EpochOffset last = lastRejected.get(record.partition());
        if (last != null && last.hasPassed(record.offset(), record.leaderEpoch())) {
            return false;
        }
        lastRejected.put(record.partition(), new TopicConsumer.EpochOffset(record.offset() + 1, record.leaderEpoch()));
        return rejected.merge(rejection.reason().toString(), 1L, Long::sum) == 1;
    }

    public void heartbeat(Instant now, Phase phase, long lag) {
        this.lastHeartbeat = now;
        this.phase = phase;
        this.lag = lag;
    }

    public void recordCheckpoint(Instant now) {
        lastCheckpoint = now;
    }

    public @Nullable StreamOutageStatus pause() {
        return pause;
    }

    public void setPause(@Nullable StreamOutageStatus pause) {
        this.pause = pause;
    }
}
