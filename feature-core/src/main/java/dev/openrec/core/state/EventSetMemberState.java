package dev.openrec.core.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The times of the live events that support one set member, so that its score is right after any retraction. Most
 * members have a few, which share one cell; the rest go into a tree of seconds.
 */
public record EventSetMemberState(StateCellStore cells) {
    private static final int FEW = 16;
    private static final StateCell.FewTimes FEW_TIMES = new StateCell.FewTimes();

    public void add(long time) {
        List<Long> few = few();
        if (few.size() < FEW) {
            few.add(time);
            keep(few);
        } else if (cells.addTo(new StateCell.Supporters(time), 1) == 1) {
            new CellBackedLongSet(cells).add(time);
        }
    }

    /** Only for a time that was added. */
    public void retract(long time) {
        List<Long> few = few();
        if (few.remove(Long.valueOf(time))) {
            keep(few);
        } else if (cells.addTo(new StateCell.Supporters(time), -1) == 0) {
            new CellBackedLongSet(cells).remove(time);
        }
    }

    /** The greatest time; null if no event supports the member. */
    public @Nullable Long score() {
        List<Long> times = few();
        long lastInTree = new CellBackedLongSet(cells).greatest();
        if (lastInTree >= 0) {
            times.add(lastInTree);
        }
        return times.isEmpty() ? null : Collections.max(times);
    }

    private List<Long> few() {
        StateCell.Times stored = cells.get(FEW_TIMES);
        return stored == null ? new ArrayList<>() : new ArrayList<>(stored.seconds());
    }

    private void keep(List<Long> few) {
        if (few.isEmpty()) {
            cells.remove(FEW_TIMES);
        } else {
            cells.put(FEW_TIMES, new StateCell.Times(List.copyOf(few)));
        }
    }
}
