package dev.openrec.runner.publish;

import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyWrites;
import dev.openrec.stream.flush.FlushScheduler;
import dev.openrec.stream.listener.KafkaBacklog;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * One timer for all live keys. They are flushed together when the input pauses, or when the first has waited long
 * enough.
 */
final class SharedFlushTimer implements FlushScheduler.Timers<DirtyKey> {
    private static final long QUIET_MILLIS = 100;
    private static final long MAX_WAIT_MILLIS = 250;

    private Set<DirtyKey> keys = new HashSet<>();
    private long firstChange;
    private long lastChange;
    private long lastFlushMillis;
    private KafkaBacklog backlog = KafkaBacklog.NONE;

    /** While the stream is behind Kafka, flushes get only a quarter of the time, so that each covers more records. */
    void setBacklog(KafkaBacklog backlog) {
        this.backlog = backlog;
    }

    void onFlushed(Duration took) {
        lastFlushMillis = took.toMillis();
    }

    @Override
    public void start(DirtyKey key, long now) {
        firstChange = keys.isEmpty() ? now : firstChange;
        lastChange = now;
        keys.add(key);
    }

    @Override
    public Set<DirtyKey> running() {
        return keys;
    }

    @Override
    public boolean isAnyDue(long now) {
        long waited = now - firstChange;
        boolean clockWasSetBack = waited < 0;
        // The last flush's duration counts as waiting, since the first record may have spent that time in Kafka.
        boolean waitedEnough = waited + lastFlushMillis >= MAX_WAIT_MILLIS;
        boolean due = backlog == KafkaBacklog.RECORDS_WAITING
                ? waitedEnough && waited >= 3 * lastFlushMillis
                : waitedEnough || now - lastChange >= QUIET_MILLIS;
        return !keys.isEmpty() && (due || clockWasSetBack);
    }

    @Override
    public Set<DirtyKey> takeDue(long now) {
        return isAnyDue(now) ? takeAll() : Set.of();
    }

    @Override
    public Set<DirtyKey> takeAll() {
        Set<DirtyKey> all = keys;
        keys = new HashSet<>();
        return all;
    }

    @Override
    public Duration throttle() {
        return DirtyKeyWrites.LARGE_SNAPSHOT_INTERVAL;
    }
}
