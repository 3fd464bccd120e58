package dev.openrec.stream.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.RejectionException;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.TopicClient;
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

/** How a stream is doing. Any thread may use it. */
public final class StreamMetrics {
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofMinutes(2);

    /** What the stream is busy with. */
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

    /** What is counted, since the process started. Work that is done again after an outage counts again. */
    public enum Counter {
        RECORDS,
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

    /** Where a problem can be. */
    public enum Store {
        KAFKA,
        HISTORY,
        REDIS
    }

    private final Map<Store, List<String>> problems = new ConcurrentSkipListMap<>();
    private final Map<Counter, AtomicLong> counts = new EnumMap<>(Counter.class);
    private final Map<String, Long> rejected = new ConcurrentHashMap<>();
    private final Map<KafkaPartition, TopicClient.EpochOffset> lastRejected = new HashMap<>();
    private volatile Phase phase = Phase.STARTING;
    private volatile @Nullable StreamPause pause;
    private volatile long lag;
    private volatile Instant lastHeartbeat;
    private volatile @Nullable Instant lastCheckpoint;

    public StreamMetrics(Instant start) {
        Stream.of(Counter.values()).forEach(count -> counts.put(count, new AtomicLong()));
        lastHeartbeat = start;
    }

    public long get(Counter count) {
        return requireNonNull(counts.get(count)).get();
    }

    /** By reason. */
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

    /** What is wrong, if anything is. */
    public Optional<String> healthProblemAt(Instant now) {
        StreamPause paused = pause;
        if (paused != null) {
            return Optional.of("paused: " + paused.reason());
        }
        return lastHeartbeat.plus(HEARTBEAT_TIMEOUT).isBefore(now)
                ? Optional.of("stuck since " + lastHeartbeat)
                : problems().stream().findFirst();
    }

    /** Returns what is wrong although the stream runs, each as a sentence. */
    public List<String> problems() {
        return problems.values().stream().flatMap(List::stream).toList();
    }

    /** Returns the problems that the store had before. */
    public List<String> replaceProblems(Store store, List<String> current) {
        return requireNonNullElse(problems.put(store, List.copyOf(current)), List.of());
    }

    public void add(Counter count, long more) {
        requireNonNull(counts.get(count)).addAndGet(more);
    }

    /** Counts a record once, though an outage makes the stream read it again. Returns whether its reason is new. */
    public synchronized boolean countRejected(TopicClient.TopicRecord delivery, RejectionException why) {
        TopicClient.EpochOffset last = lastRejected.get(delivery.partition());
        if (last != null && last.hasPassed(delivery.offset(), delivery.leaderEpoch())) {
            return false;
        }
        lastRejected.put(
                delivery.partition(), new TopicClient.EpochOffset(delivery.offset() + 1, delivery.leaderEpoch()));
        return rejected.merge(why.reason().toString(), 1L, Long::sum) == 1;
    }

    public void heartbeat(Instant now, Phase phase, long lag) {
        this.lastHeartbeat = now;
        this.phase = phase;
        this.lag = lag;
    }

    public void recordCheckpoint(Instant now) {
        lastCheckpoint = now;
    }

    public @Nullable StreamPause pause() {
        return pause;
    }

    public void setPause(@Nullable StreamPause pause) {
        this.pause = pause;
    }
}
