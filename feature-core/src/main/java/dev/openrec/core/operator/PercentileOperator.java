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

    /** {@code value} is the key of the result. {@code below} events have a smaller value, and {@code equal} have that one. */
    private record Cursor(long events, long below, long equal, byte[] value) {
        static Cursor read(byte[] stored) {
            ByteReader in = new ByteReader(stored);
            return new Cursor(in.number(), in.number(), in.number(), requireNonNull(in.sized()));
        }

        byte[] toBytes() {
            return new ByteWriter()
                    .number(events)
                    .number(below)
                    .number(equal)
                    .sized(value)
                    .toBytes();
        }
    }

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        SortedState values = state.within(VALUES);
        byte[] value = SortableKeys.ofDecimal(input.value());
        values.add(value, events);
        byte[] stored = state.get(CURSOR);
        Cursor before = stored == null ? new Cursor(0, 0, 0, value) : Cursor.read(stored);
        int order = Arrays.compareUnsigned(value, before.value);
        Cursor after = new Cursor(
                before.events + events,
                before.below + (order < 0 ? events : 0),
                before.equal + (order == 0 ? events : 0),
                before.value);
        state.put(
                CURSOR,
                after.events == 0 ? null : movedToPercentile(after, values).toBytes());
    }

    @Override
    public @Nullable Double result(SortedState state) {
        byte[] stored = state.get(CURSOR);
        return stored == null ? null : SortableKeys.readDecimal(Cursor.read(stored).value);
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
        long equal = cursor.equal;
        while (below >= rank) {
            value = requireNonNull(values.lowerKey(value));
            equal = values.count(value);
            below -= equal;
        }
        while (below + equal < rank) {
            below += equal;
            value = requireNonNull(values.higherKey(value));
            equal = values.count(value);
        }
        return new Cursor(cursor.events, below, equal, value);
    }
}
