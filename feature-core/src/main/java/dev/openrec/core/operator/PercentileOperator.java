package dev.openrec.core.operator;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The exact nearest-rank percentile: the least value that at least {@code percent} percent of the events do not exceed.
 * The state counts the events of each value, and keeps a cursor on the result. One event moves the cursor by at most one
 * value.
 */
public record PercentileOperator(BigDecimal percent) implements Operator {
    private static final byte[] CURSOR = {};
    private static final int VALUES = 0;

    /** {@code value} is the key of the result, and {@code below} is the number of events with a smaller value. */
    private record Cursor(long events, long below, byte[] value) {
        static Cursor read(byte[] stored) {
            ByteReader in = new ByteReader(stored);
            return new Cursor(in.number(), in.number(), requireNonNull(in.sized()));
        }

        byte[] toBytes() {
            return new ByteWriter().number(events).number(below).sized(value).toBytes();
        }
    }

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        SortedState values = state.within(VALUES);
        byte[] value = SortableKeys.ofNumber(input.number());
        values.add(value, events);
        byte[] stored = state.get(CURSOR);
        Cursor before = stored == null ? new Cursor(0, 0, value) : Cursor.read(stored);
        long below = before.below + (Arrays.compareUnsigned(value, before.value) < 0 ? events : 0);
        Cursor after = new Cursor(before.events + events, below, before.value);
        state.put(
                CURSOR,
                after.events == 0 ? null : movedToPercentile(after, values).toBytes());
    }

    @Override
    public @Nullable Double result(SortedState state, long asOfTime) {
        byte[] stored = state.get(CURSOR);
        return stored == null ? null : SortableKeys.readNumber(new ByteReader(Cursor.read(stored).value));
    }

    @Override
    public boolean readsNumbers() {
        return true;
    }

    private Cursor movedToPercentile(Cursor cursor, SortedState values) {
        long rank = Math.max(
                1,
                percent.multiply(BigDecimal.valueOf(cursor.events))
                        .movePointLeft(2)
                        .setScale(0, RoundingMode.CEILING)
                        .longValue());
        byte[] value = cursor.value;
        long below = cursor.below;
        while (below >= rank) {
            value = requireNonNull(values.lowerKey(value));
            below -= values.count(value);
        }
        for (long equal = values.count(value); below + equal < rank; equal = values.count(value)) {
            below += equal;
            value = requireNonNull(values.higherKey(value));
        }
        return new Cursor(cursor.events, below, value);
    }
}
