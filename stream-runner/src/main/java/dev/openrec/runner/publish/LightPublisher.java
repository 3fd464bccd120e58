package dev.openrec.runner.publish;

import dev.openrec.runner.state.ExpiringSnapshots;
import dev.openrec.runner.state.StoredDirtyKeys;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyWrites;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Decides what is published when. Live records are flushed together once they pause, or have waited long enough.
 * What a file or a catch-up touches is held until that is over, so that no count is served half done,
 * unless a live record touches the same entity meanwhile. Tiles are published again before they expire.
 */
public final class LightPublisher {
    private static final Duration QUIET = Duration.ofMillis(100);
    private static final Duration LONGEST_WAIT = Duration.ofMillis(250);

    /** About what a marked target takes on the heap. */
    private static final int TARGET_BYTES = 300;

    private final StoredDirtyKeys dirtyKeys;
    private final ExpiringSnapshots expiring;
    private final LargeSnapshotThrottle slowLane;
    private final IntervalTimer sinceTilesRenewed;
    private final LightBatchWriter writer;
    private final IntervalTimer sinceLastMark;
    private final IntervalTimer sinceFirstMark;
    private Set<DirtyKey> fresh = new HashSet<>();
    private Set<DirtyKey> held = new HashSet<>();
    private Duration lastFlushTook = Duration.ZERO;
    private boolean open;

    public LightPublisher(StoredDirtyKeys dirtyKeys, ExpiringSnapshots expiring, LightBatchWriter writer, Clock clock) {
        this.expiring = expiring;
        this.slowLane = new LargeSnapshotThrottle(clock);
        this.sinceTilesRenewed = new IntervalTimer(clock);
        this.dirtyKeys = dirtyKeys;
        this.writer = writer;
        this.sinceLastMark = new IntervalTimer(clock);
        this.sinceFirstMark = new IntervalTimer(clock);
    }

    /** Nothing is published before this. */
    public void open() {
        open = true;
        expiring.beginPass();
    }

    public boolean isOpen() {
        return open;
    }

    public void addLive(DirtyKey dirtyKey) {
        if (!open) {
            addDeferred(dirtyKey);
        } else if (!slowLane.keeps(dirtyKey)) {
            addFresh(dirtyKey);
        }
    }

    private void addFresh(DirtyKey dirtyKey) {
        if (fresh.isEmpty()) {
            sinceFirstMark.restart();
        }
        fresh.add(dirtyKey);
        sinceLastMark.restart();
    }

    public void addDeferred(DirtyKey dirtyKey) {
        boolean willBePublishedAnyway = !open && dirtyKeys.isRepublishing() && !(dirtyKey instanceof DirtyKey.OfRow);
        if (!willBePublishedAnyway) {
            held.add(dirtyKey);
        }
    }

    public boolean hasLiveKeys() {
        return !fresh.isEmpty();
    }

    public boolean hasLiveOrThrottledKeys() {
        return hasLiveKeys() || slowLane.size() > 0;
    }

    public long dirtyKeyBytes() {
        return (long) TARGET_BYTES * (held.size() + fresh.size() + slowLane.size());
    }

    public boolean areTilesDue() {
        if (open && sinceTilesRenewed.restartIfPassed(DirtyKeyWrites.RENEW_TILES)) {
            expiring.beginPass();
        }
        return expiring.isInPass();
    }

    public void renewSomeTiles() {
        writer.flushInFull(expiring.takePage());
    }

    public boolean hasDeferredKeys() {
        return !held.isEmpty() || dirtyKeys.mayHaveMore();
    }

    /** While records are waiting to be read, flushes get a quarter of the time: each then serves more of them. */
    public boolean isFlushDue(boolean recordsWaiting) {
        slowLane.releaseRested(this::addFresh);
        if (!hasLiveKeys()) {
            return false;
        }
        // The first of them may have waited in Kafka while the last flush ran.
        boolean waitedEnough = sinceFirstMark.hasPassed(LONGEST_WAIT.minus(lastFlushTook));
        return recordsWaiting
                ? waitedEnough && sinceFirstMark.hasPassed(lastFlushTook.multipliedBy(3))
                : waitedEnough || sinceLastMark.hasPassed(QUIET);
    }

    public void flush() {
        sinceFirstMark.restart();
        writer.flushLive(StoredDirtyKeys.inOrder(fresh), slowLane::published);
        fresh = new HashSet<>();
        lastFlushTook = sinceFirstMark.elapsed();
    }

    /** Makes whatever waits in the slow lane part of the next flush. */
    public void releaseThrottled() {
        slowLane.releaseAll(this::addFresh);
    }

    public void flushSomeDeferred() {
        dirtyKeys.addAll(held);
        held = new HashSet<>();
        writer.flushInFull(dirtyKeys.takePage());
    }

    /** Before a commit: whatever is still owed must outlast a crash. */
    public void storeDirtyKeys() {
        releaseThrottled();
        dirtyKeys.addAll(held);
        dirtyKeys.addAll(fresh);
        held = new HashSet<>();
        fresh = new HashSet<>();
    }
}
