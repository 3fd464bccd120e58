package dev.openrec.core.operator;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteReader;
import org.jspecify.annotations.Nullable;

/** The seconds from the latest event to the as-of time. The state counts the events of each second. */
public record TimeSinceLastOperator() implements Operator {
    @Override
    public void accumulate(SortedState state, Input input, long events) {
        state.add(SortableKeys.ofTime(input.time()), events);
    }

    @Override
    public @Nullable TimeDependentValue result(SortedState state) {
        byte[] latest = state.lastKey();
        return latest == null
                ? null
                : new TimeDependentValue.SecondsSince(SortableKeys.readTime(new ByteReader(latest)));
    }

    @Override
    public boolean changesWithTime() {
        return true;
    }
}
