package dev.openrec.core.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the times of the live events that support one member of an event set, so that the member's score is correct
 * after any retraction. Up to 16 times share one cell, and any more go into a {@link CellBackedLongSet}.
 */
public record EventSetMemberState(StateCellStore cells) {
    private static final int MAX_PACKED_TIMES = 16;
    private static final StateCellKey.PackedTimes PACKED_TIMES = new StateCellKey.PackedTimes();

    public void add(long time) {
        List<Long> packed = packed();
        if (packed.size() < MAX_PACKED_TIMES) {
            packed.add(time);
            storePacked(packed);
        } else if (cells.addTo(new StateCellKey.Supporters(time), 1) == 1) {
            new CellBackedLongSet(cells).add(time);
        }
    }

    /** Removes one occurrence of a time, which must have been added. */
    public void retract(long time) {
        List<Long> packed = packed();
        if (packed.remove(Long.valueOf(time))) {
            storePacked(packed);
        } else if (cells.addTo(new StateCellKey.Supporters(time), -1) == 0) {
            new CellBackedLongSet(cells).remove(time);
        }
    }

    /** Whether no event supports the member. */
    public boolean isEmpty() {
        StateCellKey.Times packed = cells.get(PACKED_TIMES);
        return (packed == null || packed.seconds().isEmpty()) && new CellBackedLongSet(cells).greatest() < 0;
    }

    /** Returns the latest time, or null if no event supports the member. */
    public @Nullable Long score() {
        List<Long> times = packed();
        long lastInTree = new CellBackedLongSet(cells).greatest();
        if (lastInTree >= 0) {
            times.add(lastInTree);
        }
        return times.isEmpty() ? null : Collections.max(times);
    }

    private List<Long> packed() {
        StateCellKey.Times stored = cells.get(PACKED_TIMES);
        return stored == null ? new ArrayList<>() : new ArrayList<>(stored.seconds());
    }

    private void storePacked(List<Long> packed) {
        if (packed.isEmpty()) {
            cells.remove(PACKED_TIMES);
        } else {
            cells.put(PACKED_TIMES, new StateCellKey.Times(List.copyOf(packed)));
        }
    }
}
