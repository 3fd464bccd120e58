package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.Write;
import dev.openrec.flink.job.Parcel;
import dev.openrec.flink.job.Urgency;
import dev.openrec.stream.records.Serving;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.state.Backlog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides what one task publishes when. A key's changes wait on the heap, and reach its state together: at its timer, when
 * memory is full, or before a checkpoint. They are then either published or owed, so a checkpoint leaves nothing undone.
 * What is owed is published when a round ends, a slice at a time between live changes.
 */
final class Publisher implements AutoCloseable {
    private static final long KEY_BYTES = 200;
    private static final long CHANGE_BYTES = 24;
    private static final Duration SLICE = Duration.ofMillis(100);

    /** What the operator supplies. */
    interface Task {
        void select(String key);

        /** For the selected key. */
        void setRenewalTimer(String key);

        void emit(Parcel parcel);

        void endRound(long round);
    }

    private static final class Waiting {
        final List<byte[]> changes = new ArrayList<>(2);
        Urgency urgency = Urgency.WITH_EVERYTHING;
        long bytes;
    }

    private final Task task;
    private final Subject subject;
    private final Debts debts;
    private final LaneOutlet outlet;
    private final KeyTimers timers;
    private final boolean onEveryElement;
    private final long mostBytes;
    private final Map<String, Waiting> waiting = new HashMap<>();
    private long bytes;
    private Urgency downstream = Urgency.AFTER_ROUND;

    Publisher(Task task, Subject subject, Debts debts, LaneOutlet outlet, Duration interval, long mostBytes) {
        this.task = task;
        this.subject = subject;
        this.debts = debts;
        this.outlet = outlet;
        this.timers = new KeyTimers(interval);
        this.onEveryElement = interval.isZero();
        this.mostBytes = mostBytes;
    }

    void take(Parcel parcel) throws Exception {
        Waiting changes = waiting.computeIfAbsent(parcel.key(), absent -> new Waiting());
        long more = CHANGE_BYTES
                + parcel.body().length
                + (changes.bytes == 0 ? KEY_BYTES + parcel.key().length() : 0);
        changes.changes.add(parcel.body());
        changes.bytes += more;
        bytes += more;
        boolean live = parcel.urgency() == Urgency.LIVE && outlet.isOpen();
        Urgency urgency = live || parcel.urgency() != Urgency.LIVE ? parcel.urgency() : Urgency.AFTER_ROUND;
        changes.urgency = urgency.compareTo(changes.urgency) > 0 ? urgency : changes.urgency;
        if (live && onEveryElement) {
            settle(parcel.key());
        } else if (live) {
            timers.changed(parcel.key(), System.nanoTime());
        }
        if (bytes >= mostBytes) {
            flush();
        }
    }

    void endRound(long round) throws Exception {
        boolean everything = outlet.openFor(round);
        // A batch job may have published a version that we pass over, so scenes refill for what changes about now.
        downstream = everything ? Urgency.WITH_EVERYTHING : Urgency.AFTER_ROUND;
        for (String key : List.copyOf(waiting.keySet())) {
            if (subject instanceof Subject.FollowingUp || requireNonNull(waiting.get(key)).urgency != Urgency.LIVE) {
                settle(key);
            }
        }
        debts.askForSweep(everything);
    }

    /** Publishes the keys whose timers are due, and some of what is owed. Returns whether more of that is waiting. */
    boolean work() throws Exception {
        for (String key : timers.takeDue(System.nanoTime())) {
            Waiting changes = waiting.get(key);
            if (changes != null && changes.urgency == Urgency.LIVE) {
                settle(key);
            }
        }
        long end = System.nanoTime() + SLICE.toNanos();
        while (hasDebtsToPay() && System.nanoTime() - end < 0) {
            paySome();
        }
        send();
        return hasDebtsToPay();
    }

    void renew(String key) throws Exception {
        select(key);
        publishOrOwe(key, subject.snapshotsOf(key), true);
    }

    /** Leaves nothing on the heap. */
    void flush() throws Exception {
        for (String key : List.copyOf(waiting.keySet())) {
            settle(key);
        }
        timers.clear();
        send();
    }

    void checkpointAt(long millis) {
        outlet.checkpointAt(millis);
    }

    @Override
    public void close() {
        try (outlet) {
            debts.close();
        }
    }

    private void settle(String key) throws Exception {
        Waiting changes = requireNonNull(waiting.remove(key));
        bytes -= changes.bytes;
        select(key);
        if (changes.urgency == Urgency.WITH_EVERYTHING) {
            subject.take(key, changes.changes, unmarked -> {});
        } else {
            Set<Target> marks = new HashSet<>();
            subject.take(key, changes.changes, marks::add);
            publishOrOwe(key, marks, changes.urgency == Urgency.LIVE);
        }
    }

    private void publishOrOwe(String key, Collection<Target> targets, boolean live) throws Exception {
        if (live && outlet.isOpen()) {
            publish(key, targets, true);
            followUp();
        } else {
            debts.owe(targets);
        }
    }

    /** While Redis evicts, it may lack any set, so a set that changes is published whole. */
    private void publish(String key, Collection<Target> targets, boolean live) throws Exception {
        if (outlet.isEvicting() && targets.stream().anyMatch(Target.OfMember.class::isInstance)) {
            subject.publishWhole(key, sinkFor(key));
        } else {
            subject.publish(key, Backlog.inOrder(targets), live && !outlet.isEvicting(), sinkFor(key));
        }
    }

    private boolean hasDebtsToPay() {
        return outlet.isOpen() && debts.isSweeping();
    }

    private void paySome() throws Exception {
        String key = debts.nextKey();
        if (key == null) {
            long round = outlet.tellPublished();
            followUp();
            if (round > 0) {
                task.endRound(round);
                downstream = Urgency.LIVE;
            }
            return;
        }
        select(key);
        Optional<Set<Target>> targets = debts.take();
        if (targets.isPresent()) {
            publish(key, targets.get(), false);
        } else {
            subject.publishWhole(key, sinkFor(key));
        }
        followUp();
    }

    /** Where it matters, what the batch has of the key is sent before the key changes again. */
    private void select(String key) throws Exception {
        if (outlet.holds(key) && (subject instanceof Subject.FollowingUp || outlet.removesMembers())) {
            send();
        }
        task.select(key);
    }

    private void send() throws Exception {
        outlet.flush();
        followUp();
    }

    /** A batch may fill up in the middle of a key, when no other can be selected. */
    private void followUp() throws Exception {
        for (String key : outlet.takeWritten()) {
            if (subject instanceof Subject.FollowingUp following) {
                task.select(key);
                following.published(key, (to, body) -> task.emit(new Parcel(to, downstream, body)));
            }
        }
        for (String key : outlet.takeRefused()) {
            task.select(key);
            debts.oweWhole();
        }
    }

    private Subject.Sink sinkFor(String key) {
        return new Subject.Sink() {
            @Override
            public void add(Write write) {
                if (!onEveryElement && write instanceof Write.OfSnapshot snapshot && Serving.isLarge(snapshot)) {
                    timers.rest(key, System.nanoTime());
                }
                outlet.add(key, write);
            }

            @Override
            public void add(EntityRow row) {
                outlet.add(key, row);
            }

            @Override
            public void renew() {
                task.setRenewalTimer(key);
            }
        };
    }
}
