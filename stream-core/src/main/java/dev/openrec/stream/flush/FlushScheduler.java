package dev.openrec.stream.flush;

import dev.openrec.core.serving.RedisWrite;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each dirty key is flushed, for every engine. A dirty key waits in one of these places:
 *
 * <ul>
 *   <li>A key that a live record changed waits for its timer.
 *   <li>If the key's snapshot is large and was just written, the key is throttled before its timer starts.
 *   <li>A key that a history file or a catch-up changed is deferred until all of that input is read, so that no
 *       half-finished count is served. Deferred keys move to the engine's state, where they survive a crash.
 * </ul>
 *
 * <p>A bulk flush runs in small steps between live flushes. It first republishes every key, if Redis needs that, and
 * then flushes the keys in the engine's state.
 *
 * @param <K> the unit that the engine flushes
 */
public final class FlushScheduler<K> {
    /** An engine's storage of dirty keys, and its way of flushing them. */
    public interface DirtyKeys<K> {
        /** Whether the engine has caught up with its input, and so may write to Redis. */
        boolean canFlush();

        void flushLive(Collection<K> keys);

        /** Records the keys in the engine's state, where the next checkpoint makes them durable. */
        void store(Collection<K> keys);

        /** Flushes and removes a few stored keys. Returns false at the end of a pass; the next call starts another. */
        boolean flushSomeStored();

        /** Flushes a few of all the keys that the engine serves. Returns false once all are flushed. */
        boolean republishSome();

        /** Returns the key of the snapshot that must be flushed with this key. The two are throttled together. */
        default K snapshotKeyOf(K key) {
            return key;
        }
    }

    /** An engine's timers for the keys that live records have changed. Times are in milliseconds. */
    public interface Timers<K> {
        /** Starts the key's timer, unless it is running. */
        void start(K key, long now);

        Set<K> running();

        boolean isAnyDue(long now);

        /** Removes and returns the keys that are due. */
        Collection<K> takeDue(long now);

        Collection<K> takeAll();

        /** How long a key is throttled after its large snapshot was written, before its timer may start. */
        Duration throttle();
    }

    private record Throttle<K>(long since, Set<K> keys) {}

    private final DirtyKeys<K> dirtyKeys;
    private final Timers<K> timers;
    private final LongSupplier clockMillis;
    private final long throttleMillis;

    /** By snapshot key, oldest first. */
    private final Map<K, Throttle<K>> throttles = new LinkedHashMap<>();

    private int throttledKeys;
    private Set<K> deferred = new HashSet<>();

    /** True at first, because the restored state may hold dirty keys. */
    private boolean storedSinceRelease = true;

    private boolean republishing;
    private boolean passRequested;
    private boolean inPass;

    public FlushScheduler(DirtyKeys<K> dirtyKeys, Timers<K> timers, LongSupplier clockMillis) {
        this.dirtyKeys = dirtyKeys;
        this.timers = timers;
        this.clockMillis = clockMillis;
        this.throttleMillis = timers.throttle().toMillis();
    }

    /** Records that the key has changed. A live change is deferred while the engine cannot flush. */
    public void add(K key, FlushPriority priority) {
        if (priority == FlushPriority.LIVE && dirtyKeys.canFlush()) {
            Throttle<K> throttle = throttleOf(key);
            if (throttle == null || timers.running().contains(key)) {
                timers.start(key, clockMillis.getAsLong());
            } else if (throttle.keys().add(key)) {
                throttledKeys++;
            }
        } else if (priority != FlushPriority.WITH_REPUBLISH) {
            deferred.add(key);
        }
    }

    /** Throttles the snapshot's key if the snapshot is large. */
    public void onSnapshotWritten(K snapshotKey, RedisWrite.OfSnapshot snapshot) {
        if (throttleMillis > 0 && snapshot.isLarge()) {
            throttles.putIfAbsent(snapshotKey, new Throttle<>(clockMillis.getAsLong(), new HashSet<>()));
        }
    }

    /** Whether the key waits for its timer or is throttled. */
    public boolean isLive(K key) {
        Throttle<K> throttle = throttleOf(key);
        return timers.running().contains(key)
                || (throttle != null && throttle.keys().contains(key));
    }

    /** How many keys wait for their timers or are throttled. */
    public int liveKeys() {
        return timers.running().size() + throttledKeys;
    }

    public int keysOnHeap() {
        return liveKeys() + deferred.size();
    }

    public boolean isFlushDue() {
        releaseThrottlesOlderThan(throttleMillis);
        return timers.isAnyDue(clockMillis.getAsLong());
    }

    public void flushDue() {
        if (isFlushDue()) {
            dirtyKeys.flushLive(timers.takeDue(clockMillis.getAsLong()));
        }
    }

    /** Flushes every live key at once, whatever its timer or throttle says. Later changes are still throttled. */
    public void flushAllLive() {
        for (Throttle<K> throttle : throttles.values()) {
            startTimers(throttle, clockMillis.getAsLong());
        }
        if (liveKeys() > 0) {
            dirtyKeys.flushLive(timers.takeAll());
        }
    }

    /** Moves every dirty key from the heap to the engine's state, and ends every throttle. */
    public void storeAll() {
        releaseThrottlesOlderThan(0);
        deferred.addAll(timers.takeAll());
        storeDeferred();
    }

    /** Moves the deferred keys from the heap to the engine's state. They still wait for {@link #releaseDeferred}. */
    public void storeDeferred() {
        if (!deferred.isEmpty()) {
            dirtyKeys.store(deferred);
            deferred = new HashSet<>();
            storedSinceRelease = true;
        }
    }

    /** Whether any keys wait for {@link #releaseDeferred}. */
    public boolean hasDeferred() {
        return storedSinceRelease || !deferred.isEmpty();
    }

    /** Starts a bulk flush of the deferred keys. Call it once the input that changed them is completely read. */
    public void releaseDeferred() {
        storeDeferred();
        storedSinceRelease = false;
        passRequested = true;
    }

    /**
     * Starts a bulk flush of every key. No checkpoint records this: the commit marker says whether Redis is complete.
     */
    public void startRepublish() {
        republishing = true;
    }

    public boolean isRepublishing() {
        return republishing;
    }

    /** Whether {@link #continueBulkFlush} has work that it can do now. */
    public boolean isBulkFlushPending() {
        return dirtyKeys.canFlush() && (republishing || inPass || passRequested);
    }

    public void continueBulkFlush() {
        if (republishing) {
            republishing = dirtyKeys.republishSome();
        } else {
            // A running pass may miss keys that were stored after it began, so only a new pass clears the request.
            passRequested &= inPass;
            inPass = dirtyKeys.flushSomeStored();
        }
    }

    private @Nullable Throttle<K> throttleOf(K key) {
        return throttles.isEmpty() ? null : throttles.get(dirtyKeys.snapshotKeyOf(key));
    }

    /** Starts the timers of the released keys. If the clock has been set back, a throttle of any age is released. */
    private void releaseThrottlesOlderThan(long millis) {
        for (Iterator<Throttle<K>> oldestFirst = throttles.values().iterator(); oldestFirst.hasNext(); ) {
            Throttle<K> throttle = oldestFirst.next();
            long now = clockMillis.getAsLong();
            long end = throttle.since() + millis;
            if (now >= throttle.since() && now < end) {
                return;
            }
            oldestFirst.remove();
            startTimers(throttle, Math.min(now, end));
        }
    }

    private void startTimers(Throttle<K> throttle, long startMillis) {
        throttle.keys().forEach(key -> timers.start(key, startMillis));
        throttledKeys -= throttle.keys().size();
        throttle.keys().clear();
    }
}
