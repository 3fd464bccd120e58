package dev.openrec.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.feature.Measure;
import dev.openrec.core.message.Event;

/**
 * One measure of one entity, exact under retraction. It counts how often each value occurs. For a minimum or maximum
 * the values also form a binary heap, so a change touches cells in proportion to the logarithm of their number.
 *
 * @param index the measure's place among those of its {@link dev.openrec.core.feature.FeatureSet}
 */
record MeasureState(Cells cells, Measure measure, int index) {
    /** {@code sign} is 1 to add the event, and -1 to take it back. */
    void change(Event event, long sign) {
        String value = measure.valueOf(event);
        if (value == null) {
            return;
        }
        if (measure.kind() == Measure.Kind.DISTINCT_COUNT) {
            if (cells.refer(new Cell.Occurrences(index, value), sign)) {
                cells.addTo(new Cell.ValueCount(index), sign);
            }
        } else {
            changeHeap(Double.parseDouble(value), sign);
        }
    }

    double value() {
        return measure.kind() == Measure.Kind.DISTINCT_COUNT
                ? (double) cells.number(new Cell.ValueCount(index))
                : requireNonNullElse(cells.get(new Cell.ValueAt(index, 0)), 0.0);
    }

    private void changeHeap(double value, long sign) {
        Cell.RankOf cell = new Cell.RankOf(index, value);
        Cell.Rank rank = cells.get(cell);
        if (rank == null) {
            long size = cells.addTo(new Cell.ValueCount(index), 1);
            settle(value, 1, size - 1, size);
        } else if (rank.events() + sign > 0) {
            cells.put(cell, new Cell.Rank(rank.slot(), rank.events() + sign));
        } else {
            long size = cells.addTo(new Cell.ValueCount(index), -1);
            double last = valueAt(size);
            cells.remove(cell);
            cells.remove(new Cell.ValueAt(index, size));
            if (rank.slot() != size) {
                settle(last, eventsWith(last), rank.slot(), size);
            }
        }
    }

    /** Moves a free slot up or down until the value belongs in it. */
    private void settle(double value, long events, long free, long size) {
        long slot = free;
        while (slot > 0 && measure.kind().prefers(value, valueAt((slot - 1) / 2))) {
            slot = fillFrom((slot - 1) / 2, slot);
        }
        for (long child = 2 * slot + 1; slot >= free && child < size; child = 2 * slot + 1) {
            if (child + 1 < size && measure.kind().prefers(valueAt(child + 1), valueAt(child))) {
                child++;
            }
            if (!measure.kind().prefers(valueAt(child), value)) {
                break;
            }
            slot = fillFrom(child, slot);
        }
        place(value, events, slot);
    }

    /** Returns the slot that is free afterwards. */
    private long fillFrom(long source, long free) {
        double moved = valueAt(source);
        place(moved, eventsWith(moved), free);
        return source;
    }

    private void place(double value, long events, long slot) {
        cells.put(new Cell.ValueAt(index, slot), value);
        cells.put(new Cell.RankOf(index, value), new Cell.Rank(slot, events));
    }

    private double valueAt(long slot) {
        return requireNonNull(cells.get(new Cell.ValueAt(index, slot)));
    }

    private long eventsWith(double value) {
        return requireNonNull(cells.get(new Cell.RankOf(index, value))).events();
    }
}
