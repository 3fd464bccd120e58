package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Rejection;
import dev.openrec.stream.archive.Pause;
import dev.openrec.stream.source.Partition;
import dev.openrec.stream.source.Topics;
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
public final class Vitals {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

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
    public enum Count {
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
    private final Map<Count, AtomicLong> counts = new EnumMap<>(Count.class);
    private final Map<String, Long> rejected = new ConcurrentHashMap<>();
    private final Map<Partition, Topics.EpochOffset> lastRejected = new HashMap<>();
    private volatile Phase phase = Phase.STARTING;
    private volatile @Nullable Pause pause;
    private volatile long lag;
    private volatile Instant lastSign;
    private volatile @Nullable Instant lastCheckpoint;

    public Vitals(Instant start) {
        Stream.of(Count.values()).forEach(count -> counts.put(count, new AtomicLong()));
        lastSign = start;
    }

    public long get(Count count) {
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
    public Optional<String> troubleAt(Instant now) {
        Pause paused = pause;
        if (paused != null) {
            return Optional.of("paused: " + paused.reason());
        }
        return lastSign.plus(LONGEST_SILENCE).isBefore(now)
                ? Optional.of("stuck since " + lastSign)
                : problems().stream().findFirst();
    }

    /** Returns what is wrong although the stream runs, each as a sentence. */
    public List<String> problems() {
        return problems.values().stream().flatMap(List::stream).toList();
    }

    /** Returns the problems that the store had before. */
    List<String> replaceProblems(Store store, List<String> current) {
        return requireNonNullElse(problems.put(store, List.copyOf(current)), List.of());
    }

    public void add(Count count, long more) {
        requireNonNull(counts.get(count)).addAndGet(more);
    }

    /** Counts a record once, though an outage makes the stream read it again. Returns whether its reason is new. */
    synchronized boolean reject(Topics.Delivery delivery, Rejection why) {
        Topics.EpochOffset last = lastRejected.get(delivery.partition());
        if (last != null && last.hasPassed(delivery.offset(), delivery.leaderEpoch())) {
            return false;
        }
        lastRejected.put(delivery.partition(), new Topics.EpochOffset(delivery.offset() + 1, delivery.leaderEpoch()));
        return rejected.merge(why.reason().toString(), 1L, Long::sum) == 1;
    }

    public void beat(Instant now, Phase phase, long lag) {
        this.lastSign = now;
        this.phase = phase;
        this.lag = lag;
    }

    public void checkpointed(Instant now) {
        lastCheckpoint = now;
    }

    @Nullable
    Pause pause() {
        return pause;
    }

    void setPause(@Nullable Pause pause) {
        this.pause = pause;
    }
}
