package dev.openrec.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.feature.Measure;
import dev.openrec.core.message.Event;
import java.util.Comparator;

/**
 * One measure of one entity, exact under retraction. It counts how often each value occurs. For a minimum or maximum
 * the values also form a binary heap, so a change touches cells in proportion to the logarithm of their number.
 *
 * @param index the measure's place among those of its {@link dev.openrec.core.feature.FeatureSet}
 */
record MeasureState(Cells cells, Measure measure, int index) implements CellHeap<Double> {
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

    private void settle(double value, long events, long free, long size) {
        place(value, events, slotFor(value, free, size));
    }

    @Override
    public Comparator<Double> order() {
        return measure.kind().order();
    }

    @Override
    public void move(Double value, long slot) {
        place(value, eventsWith(value), slot);
    }

    private void place(double value, long events, long slot) {
        cells.put(new Cell.ValueAt(index, slot), value);
        cells.put(new Cell.RankOf(index, value), new Cell.Rank(slot, events));
    }

    @Override
    public Double valueAt(long slot) {
        return requireNonNull(cells.get(new Cell.ValueAt(index, slot)));
    }

    private long eventsWith(double value) {
        return requireNonNull(cells.get(new Cell.RankOf(index, value))).events();
    }
}
