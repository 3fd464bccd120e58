package dev.openrec.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Expression;
import dev.openrec.core.operator.Operator;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Applies the window of one aggregation to a {@link FormulaState}. A log holds every event of the aggregation in the order
 * of time, and a stored position in that log is the window's start. The operator counts exactly the log's entries from
 * that position on. Moving the start retracts or adds the entries that it passes, so any operator can have any window.
 */
final class SlidingWindow {
    private static final byte[] EMPTY = {};

    private final FormulaState formula;
    private final int index;
    private final Expression.Aggregation aggregation;
    private final SortedState log;

    /** Has one entry, whose key is empty, or none if the window starts where the log does. */
    private final SortedState storedStart;

    /** The log's key at which the window starts; null until it is read. */
    private byte @Nullable [] start;

    /** {@code index} is the aggregation's position in the formula. */
    SlidingWindow(FormulaState formula, int index, SortedState log, SortedState storedStart) {
        this.storedStart = storedStart;
        this.formula = formula;
        this.index = index;
        this.aggregation = formula.formula().aggregations().get(index);
        this.log = log;
    }

    /** Returns an event's key in the log, whose value counts the events with that key. */
    static byte[] logKeyOf(String group, Operator.Input input) {
        ByteWriter key = SortableKeys.writeTime(new ByteWriter(), input.time());
        SortableKeys.writeText(key, group);
        SortableKeys.writeText(key, input.value());
        return SortableKeys.writeText(key, input.identity()).toBytes();
    }

    /** Whether the operator counts the events with this key of the log. */
    boolean includes(byte[] logKey) {
        return Arrays.compareUnsigned(logKey, start()) >= 0;
    }

    /** Returns the first time after this one at which an event leaves the window, or {@link Long#MAX_VALUE}. */
    long nextChangeAfter(long asOfTime) {
        byte[] oldest = log.ceilingKey(SortableKeys.ofTime(aggregation.windowStart(asOfTime)));
        return oldest == null ? Long.MAX_VALUE : leavesAt(oldest);
    }

    /** Returns the first time at which the window holds no event. */
    long emptyFrom() {
        byte[] newest = log.lastKey();
        return newest == null ? 0 : leavesAt(newest);
    }

    /** Sets the start of a window whose log is empty, so that older events are logged but never counted. */
    void startAt(long asOfTime) {
        storeStart(SortableKeys.ofTime(aggregation.windowStart(asOfTime)));
    }

    /** Moves the window, forward or back, so that it ends at this time. */
    void moveTo(long asOfTime) {
        byte[] target = SortableKeys.ofTime(aggregation.windowStart(asOfTime));
        if (includes(target)) {
            advanceTo(asOfTime, Long.MAX_VALUE);
            return;
        }
        for (byte[] key = log.ceilingKey(target); key != null && !includes(key); key = log.higherKey(key)) {
            accumulate(key, log.count(key));
        }
        storeStart(target);
    }

    /** Moves the window forward only, and stops early once it has passed this many entries of the log. */
    void advanceTo(long asOfTime, long maxEntries) {
        byte[] target = SortableKeys.ofTime(aggregation.windowStart(asOfTime));
        byte[] key = log.ceilingKey(start());
        long passed = 0;
        for (; key != null && Arrays.compareUnsigned(key, target) < 0 && passed < maxEntries; passed++) {
            accumulate(key, -log.count(key));
            key = log.higherKey(key);
        }
        if (passed > 0) {
            storeStart(key != null && Arrays.compareUnsigned(key, target) < 0 ? key : target);
        } else if (key == null && start().length > 0 && log.isEmpty()) {
            storeStart(EMPTY);
        }
    }

    private long leavesAt(byte[] logKey) {
        return SortableKeys.readTime(new ByteReader(logKey))
                + requireNonNull(aggregation.window()).toSeconds()
                + 1;
    }

    private void accumulate(byte[] logKey, long events) {
        ByteReader in = new ByteReader(logKey);
        long time = SortableKeys.readTime(in);
        String group = SortableKeys.readText(in);
        formula.accumulate(
                index, group, new Operator.Input(time, SortableKeys.readText(in), SortableKeys.readText(in)), events);
    }

    private byte[] start() {
        if (start == null) {
            start = requireNonNullElse(storedStart.get(EMPTY), EMPTY);
        }
        return start;
    }

    private void storeStart(byte[] logKey) {
        start = logKey;
        storedStart.put(EMPTY, logKey.length == 0 ? null : logKey);
    }
}
