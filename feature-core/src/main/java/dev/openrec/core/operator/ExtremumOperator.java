package dev.openrec.core.operator;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import org.jspecify.annotations.Nullable;

/** The minimum and the maximum. The state counts the events of each value, so the next value is known after a retraction. */
public enum ExtremumOperator implements Operator {
    MIN,
    MAX;

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        state.add(SortableKeys.ofDecimal(input.value()), events);
    }

    @Override
    public @Nullable Double result(SortedState state) {
        byte[] key = this == MIN ? state.firstKey() : state.lastKey();
        return key == null ? null : SortableKeys.readDecimal(key);
    }

    @Override
    public boolean readsNumbers() {
        return true;
    }
}
