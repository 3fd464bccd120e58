package dev.openrec.flink.serve;

import dev.openrec.core.store.DirtyKeyWrites;
import dev.openrec.stream.flush.FlushScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes each key due one flush interval after its own first change. The timers are on the heap, not in Flink's state,
 * because every live key is flushed before a checkpoint.
 */
final class PerKeyFlushTimers implements FlushScheduler.Timers<String> {
    private final Duration interval;

    /** Earliest first. */
    private final Map<String, Long> dueTimes = new LinkedHashMap<>();

    PerKeyFlushTimers(Duration interval) {
        this.interval = interval;
    }

    @Override
    public void start(String key, long now) {
        dueTimes.putIfAbsent(key, now + interval.toMillis());
    }

    @Override
    public Set<String> running() {
        return dueTimes.keySet();
    }

    @Override
    public boolean isAnyDue(long now) {
        return !dueTimes.isEmpty() && dueTimes.values().iterator().next() <= now;
    }

    @Override
    public List<String> takeDue(long now) {
        List<String> keys = new ArrayList<>();
        for (var timers = dueTimes.entrySet().iterator(); isAnyDue(now); timers.remove()) {
            keys.add(timers.next().getKey());
        }
        return keys;
    }

    @Override
    public List<String> takeAll() {
        return takeDue(Long.MAX_VALUE);
    }

    /** An interval of zero asks for a snapshot after every record, so it turns throttling off. */
    @Override
    public Duration throttle() {
        return interval.isZero() ? Duration.ZERO : DirtyKeyWrites.LARGE_SNAPSHOT_INTERVAL.minus(interval);
    }
}
