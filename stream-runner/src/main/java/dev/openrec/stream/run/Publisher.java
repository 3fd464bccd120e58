package dev.openrec.stream.run;

import dev.openrec.stream.records.Serving;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.state.Backlog;
import dev.openrec.stream.state.Expiring;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Decides what is published when. Live records are flushed together once they pause, or have waited long enough.
 * What a file or a catch-up touches is held until that is over, so that no count is served half done,
 * unless a live record touches the same entity meanwhile. Tiles are published again before they expire.
 */
final class Publisher {
    private static final Duration QUIET = Duration.ofMillis(100);
    private static final Duration LONGEST_WAIT = Duration.ofMillis(250);

    /** About what a marked target takes on the heap. */
    private static final int TARGET_BYTES = 300;

    private final Backlog backlog;
    private final Expiring expiring;
    private final SlowLane slowLane;
    private final Timer sinceTilesRenewed;
    private final Outlet outlet;
    private final Timer sinceLastMark;
    private final Timer sinceFirstMark;
    private Set<Target> fresh = new HashSet<>();
    private Set<Target> held = new HashSet<>();
    private Duration lastFlushTook = Duration.ZERO;
    private boolean open;

    Publisher(Backlog backlog, Expiring expiring, Outlet outlet, Clock clock) {
        this.expiring = expiring;
        this.slowLane = new SlowLane(clock);
        this.sinceTilesRenewed = new Timer(clock);
        this.backlog = backlog;
        this.outlet = outlet;
        this.sinceLastMark = new Timer(clock);
        this.sinceFirstMark = new Timer(clock);
    }

    /** Nothing is published before this. */
    void open() {
        open = true;
        expiring.beginRound();
    }

    boolean isOpen() {
        return open;
    }

    void mark(Target target) {
        if (!open) {
            hold(target);
        } else if (!slowLane.keeps(target)) {
            addFresh(target);
        }
    }

    private void addFresh(Target target) {
        if (fresh.isEmpty()) {
            sinceFirstMark.restart();
        }
        fresh.add(target);
        sinceLastMark.restart();
    }

    void hold(Target target) {
        boolean willBePublishedAnyway = !open && backlog.hasEverything() && !(target instanceof Target.OfRow);
        if (!willBePublishedAnyway) {
            held.add(target);
        }
    }

    boolean hasFresh() {
        return !fresh.isEmpty();
    }

    boolean hasWaiting() {
        return hasFresh() || slowLane.size() > 0;
    }

    long markedBytes() {
        return (long) TARGET_BYTES * (held.size() + fresh.size() + slowLane.size());
    }

    boolean areTilesDue() {
        if (open && sinceTilesRenewed.every(Serving.RENEW_TILES)) {
            expiring.beginRound();
        }
        return expiring.isInRound();
    }

    void renewSomeTiles() {
        outlet.publishWhole(expiring.take());
    }

    boolean hasBacklog() {
        return !held.isEmpty() || backlog.mayHaveMore();
    }

    /** While records are waiting to be read, flushes get a quarter of the time: each then serves more of them. */
    boolean isFlushDue(boolean recordsWaiting) {
        slowLane.releaseRested(this::addFresh);
        if (!hasFresh()) {
            return false;
        }
        // The first of them may have waited in Kafka while the last flush ran.
        boolean waitedEnough = sinceFirstMark.hasPassed(LONGEST_WAIT.minus(lastFlushTook));
        return recordsWaiting
                ? waitedEnough && sinceFirstMark.hasPassed(lastFlushTook.multipliedBy(3))
                : waitedEnough || sinceLastMark.hasPassed(QUIET);
    }

    void flush() {
        sinceFirstMark.restart();
        outlet.publishChanges(Backlog.inOrder(fresh), slowLane::published);
        fresh = new HashSet<>();
        lastFlushTook = sinceFirstMark.elapsed();
    }

    /** Makes whatever waits in the slow lane part of the next flush. */
    void hurry() {
        slowLane.releaseAll(this::addFresh);
    }

    void publishSomeBacklog() {
        backlog.addAll(held);
        held = new HashSet<>();
        outlet.publishWhole(backlog.take());
    }

    /** Before a commit: whatever is still owed must outlast a crash. */
    void stageMarks() {
        hurry();
        backlog.addAll(held);
        backlog.addAll(fresh);
        held = new HashSet<>();
        fresh = new HashSet<>();
    }
}
