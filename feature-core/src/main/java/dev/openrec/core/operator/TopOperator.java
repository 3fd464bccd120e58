package dev.openrec.core.operator;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import java.util.List;

/** The {@code limit} most frequent values, the most frequent first. Equally frequent values are in the order of their text. */
public record TopOperator(int limit) implements Operator {
    private static final int EVENTS_BY_VALUE = 0;
    private static final int RANKING = 1;

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        Ranking ranking = new Ranking(state.within(RANKING));
        long after = state.within(EVENTS_BY_VALUE).add(SortableKeys.ofText(input.value()), events);
        if (after != events) {
            ranking.remove(input.value(), (double) (after - events));
        }
        if (after != 0) {
            ranking.add(input.value(), (double) after);
        }
    }

    @Override
    public boolean listsValues() {
        return true;
    }

    @Override
    public List<String> result(SortedState state) {
        return new Ranking(state.within(RANKING)).highest(limit);
    }
}
