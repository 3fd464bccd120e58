package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.flink.job.KeyedRecord;
import dev.openrec.runner.state.StoredDirtyKeys;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyWrites;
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
final class SubtaskPublisher implements AutoCloseable {
    private static final long KEY_BYTES = 200;
    private static final long CHANGE_BYTES = 24;
    private static final Duration SLICE = Duration.ofMillis(100);

    /** What the operator supplies. */
    interface Task {
        void select(String key);

        /** For the selected key. */
        void setRenewalTimer(String key);

        void emit(KeyedRecord record);

        void endRound(long round);
    }

    private static final class Waiting {
        final List<byte[]> changes = new ArrayList<>(2);
        FlushPriority priority = FlushPriority.WITH_REPUBLISH;
        long bytes;
    }

    private final Task task;
    private final KeyedStateHandler handler;
    private final KeyedStateDirtyKeys dirtyKeys;
    private final SubtaskBatchWriter outlet;
    private final PerKeyFlushTimers timers;
    private final boolean onEveryElement;
    private final long mostBytes;
    private final Map<String, Waiting> waiting = new HashMap<>();
    private long bytes;
    private FlushPriority downstream = FlushPriority.DEFERRED;

    SubtaskPublisher(
            Task task,
            KeyedStateHandler handler,
            KeyedStateDirtyKeys dirtyKeys,
            SubtaskBatchWriter outlet,
            Duration interval,
            long mostBytes) {
        this.task = task;
        this.handler = handler;
        this.dirtyKeys = dirtyKeys;
        this.outlet = outlet;
        this.timers = new PerKeyFlushTimers(interval);
        this.onEveryElement = interval.isZero();
        this.mostBytes = mostBytes;
    }

    void take(KeyedRecord record) throws Exception {
        Waiting changes = waiting.computeIfAbsent(record.key(), absent -> new Waiting());
        long more = CHANGE_BYTES
                + record.body().length
                + (changes.bytes == 0 ? KEY_BYTES + record.key().length() : 0);
        changes.changes.add(record.body());
        changes.bytes += more;
        bytes += more;
        boolean live = record.priority() == FlushPriority.LIVE && outlet.isOpen();
        FlushPriority priority =
                live || record.priority() != FlushPriority.LIVE ? record.priority() : FlushPriority.DEFERRED;
        changes.priority = priority.compareTo(changes.priority) > 0 ? priority : changes.priority;
        if (live && onEveryElement) {
            settle(record.key());
        } else if (live) {
            timers.changed(record.key(), System.nanoTime());
        }
        if (bytes >= mostBytes) {
            flush();
        }
    }

    void endEpoch(long round) throws Exception {
        boolean everything = outlet.openFor(round);
        // A batch job may have published a version that we pass over, so scenes refill for what changes about now.
        downstream = everything ? FlushPriority.WITH_REPUBLISH : FlushPriority.DEFERRED;
        for (String key : List.copyOf(waiting.keySet())) {
            if (handler instanceof KeyedStateHandler.FollowingUp
                    || requireNonNull(waiting.get(key)).priority != FlushPriority.LIVE) {
                settle(key);
            }
        }
        dirtyKeys.askForSweep(everything);
    }

    /** Publishes the keys whose timers are due, and some of what is owed. Returns whether more of that is waiting. */
    boolean work() throws Exception {
        for (String key : timers.takeDue(System.nanoTime())) {
            Waiting changes = waiting.get(key);
            if (changes != null && changes.priority == FlushPriority.LIVE) {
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
        publishOrOwe(key, handler.snapshotsOf(key), true);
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
            dirtyKeys.close();
        }
    }

    private void settle(String key) throws Exception {
        Waiting changes = requireNonNull(waiting.remove(key));
        bytes -= changes.bytes;
        select(key);
        if (changes.priority == FlushPriority.WITH_REPUBLISH) {
            handler.apply(key, changes.changes, unmarked -> {});
        } else {
            Set<DirtyKey> marks = new HashSet<>();
            handler.apply(key, changes.changes, marks::add);
            publishOrOwe(key, marks, changes.priority == FlushPriority.LIVE);
        }
    }

    private void publishOrOwe(String key, Collection<DirtyKey> targets, boolean live) throws Exception {
        if (live && outlet.isOpen()) {
            publish(key, targets, true);
            followUp();
        } else {
            dirtyKeys.add(targets);
        }
    }

    /** While Redis evicts, it may lack any set, so a set that changes is published whole. */
    private void publish(String key, Collection<DirtyKey> targets, boolean live) throws Exception {
        if (outlet.isEvicting() && targets.stream().anyMatch(DirtyKey.OfMember.class::isInstance)) {
            handler.publishWhole(key, sinkFor(key));
        } else {
            handler.publish(key, StoredDirtyKeys.inOrder(targets), live && !outlet.isEvicting(), sinkFor(key));
        }
    }

    private boolean hasDebtsToPay() {
        return outlet.isOpen() && dirtyKeys.isSweeping();
    }

    private void paySome() throws Exception {
        String key = dirtyKeys.nextKey();
        if (key == null) {
            long round = outlet.tellPublished();
            followUp();
            if (round > 0) {
                task.endRound(round);
                downstream = FlushPriority.LIVE;
            }
            return;
        }
        select(key);
        Optional<Set<DirtyKey>> targets = dirtyKeys.take();
        if (targets.isPresent()) {
            publish(key, targets.get(), false);
        } else {
            handler.publishWhole(key, sinkFor(key));
        }
        followUp();
    }

    /** Where it matters, what the batch has of the key is sent before the key changes again. */
    private void select(String key) throws Exception {
        if (outlet.holds(key) && (handler instanceof KeyedStateHandler.FollowingUp || outlet.removesMembers())) {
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
            if (handler instanceof KeyedStateHandler.FollowingUp following) {
                task.select(key);
                following.published(key, (to, body) -> task.emit(new KeyedRecord(to, downstream, body)));
            }
        }
        for (String key : outlet.takeRefused()) {
            task.select(key);
            dirtyKeys.addWholeKey();
        }
    }

    private KeyedStateHandler.Sink sinkFor(String key) {
        return new KeyedStateHandler.Sink() {
            @Override
            public void add(RedisWrite write) {
                if (!onEveryElement
                        && write instanceof RedisWrite.OfSnapshot snapshot
                        && DirtyKeyWrites.isLarge(snapshot)) {
                    timers.rest(key, System.nanoTime());
                }
                outlet.add(key, write);
            }

            @Override
            public void add(HBaseEntityRow row) {
                outlet.add(key, row);
            }

            @Override
            public void renew() {
                task.setRenewalTimer(key);
            }
        };
    }
}
