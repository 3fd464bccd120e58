package dev.openrec.stream.run;

import dev.openrec.stream.state.Backlog;
import dev.openrec.stream.state.Target;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Decides what is published when. Live records are flushed together once they pause, or have waited long enough.
 * What a file or a catch-up touches is held until that is over, so that no count is served half done,
 * unless a live record touches the same entity meanwhile.
 */
final class Publisher {
    private static final Duration QUIET = Duration.ofMillis(100);
    private static final Duration LONGEST_WAIT = Duration.ofMillis(250);

    private final Backlog backlog;
    private final Outlet outlet;
    private final Timer sinceLastMark;
    private final Timer sinceFirstMark;
    private Set<Target> fresh = new HashSet<>();
    private Set<Target> held = new HashSet<>();
    private Duration lastFlushTook = Duration.ZERO;
    private boolean open;

    Publisher(Backlog backlog, Outlet outlet, Clock clock) {
        this.backlog = backlog;
        this.outlet = outlet;
        this.sinceLastMark = new Timer(clock);
        this.sinceFirstMark = new Timer(clock);
    }

    /** Nothing is published before this. */
    void open() {
        open = true;
    }

    boolean isOpen() {
        return open;
    }

    void mark(Target target) {
        if (!open) {
            hold(target);
            return;
        }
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

    boolean hasBacklog() {
        return !held.isEmpty() || backlog.mayHaveMore();
    }

    /** While records are waiting to be read, flushes get a quarter of the time: each then serves more of them. */
    boolean isFlushDue(boolean recordsWaiting) {
        if (!hasFresh()) {
            return false;
        }
        boolean waitedEnough = sinceFirstMark.hasPassed(LONGEST_WAIT);
        return recordsWaiting
                ? waitedEnough && sinceFirstMark.hasPassed(lastFlushTook.multipliedBy(3))
                : waitedEnough || sinceLastMark.hasPassed(QUIET);
    }

    void flush() {
        sinceFirstMark.restart();
        outlet.publishChanges(Backlog.inOrder(fresh));
        fresh = new HashSet<>();
        lastFlushTook = sinceFirstMark.elapsed();
    }

    void publishSomeBacklog() {
        backlog.addAll(held);
        held = new HashSet<>();
        outlet.publishWhole(backlog.take());
    }

    /** Before a commit: whatever is still owed must outlast a crash. */
    void stageMarks() {
        backlog.addAll(held);
        backlog.addAll(fresh);
        held = new HashSet<>();
        fresh = new HashSet<>();
    }
}
