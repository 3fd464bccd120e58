package dev.openrec.core.operator;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;

/** The exact number of distinct values. The state counts the events of each value, and the values that have any. */
public record DistinctCountOperator() implements Operator {
    /** No value has this key, since the key of a text is never empty. */
    private static final byte[] DISTINCT_VALUES = {};

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        long eventsOfValue = state.add(SortableKeys.ofText(input.value()), events);
        if (eventsOfValue == 0 || eventsOfValue == events) {
            state.add(DISTINCT_VALUES, Long.signum(events));
        }
    }

    @Override
    public Double result(SortedState state) {
        return (double) state.count(DISTINCT_VALUES);
    }
}
