package dev.openrec.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.feature.NonAdditiveMeasure;
import dev.openrec.core.message.Event;
import java.util.Comparator;

/**
 * The state of one minimum, maximum or distinct count of one entity, which stays exact when events are retracted. It
 * counts the occurrences of each value. For a minimum or maximum, the distinct values also form a heap.
 *
 * @param index the measure's position in its {@link dev.openrec.core.feature.EntityKindFeatures}
 */
record NonAdditiveMeasureState(StateCellStore cells, NonAdditiveMeasure measure, int index)
        implements CellBackedHeap<Double> {
    void apply(Event event, AddOrRetract delta) {
        String value = measure.valueOf(event);
        if (value == null) {
            return;
        }
        if (measure.kind() == NonAdditiveMeasure.Kind.DISTINCT_COUNT) {
            if (cells.countReference(new StateCellKey.Occurrences(index, value), delta)) {
                cells.addTo(new StateCellKey.ValueCount(index), delta.sign());
            }
        } else {
            changeHeap(Double.parseDouble(value), delta);
        }
    }

    double value() {
        return measure.kind() == NonAdditiveMeasure.Kind.DISTINCT_COUNT
                ? (double) cells.number(new StateCellKey.ValueCount(index))
                : requireNonNullElse(cells.get(new StateCellKey.ValueAt(index, 0)), 0.0);
    }

    private void changeHeap(double value, AddOrRetract delta) {
        StateCellKey.RankOf cell = new StateCellKey.RankOf(index, value);
        StateCellKey.Rank rank = cells.get(cell);
        if (rank == null) {
            long size = cells.addTo(new StateCellKey.ValueCount(index), 1);
            siftIntoPlace(value, 1, size - 1, size);
        } else if (rank.events() + delta.sign() > 0) {
            cells.put(cell, new StateCellKey.Rank(rank.slot(), rank.events() + delta.sign()));
        } else {
            long size = cells.addTo(new StateCellKey.ValueCount(index), -1);
            double last = valueAt(size);
            cells.remove(cell);
            cells.remove(new StateCellKey.ValueAt(index, size));
            if (rank.slot() != size) {
                siftIntoPlace(last, eventsWith(last), rank.slot(), size);
            }
        }
    }

    private void siftIntoPlace(double value, long events, long free, long size) {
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
        cells.put(new StateCellKey.ValueAt(index, slot), value);
        cells.put(new StateCellKey.RankOf(index, value), new StateCellKey.Rank(slot, events));
    }

    @Override
    public Double valueAt(long slot) {
        return requireNonNull(cells.get(new StateCellKey.ValueAt(index, slot)));
    }

    private long eventsWith(double value) {
        return requireNonNull(cells.get(new StateCellKey.RankOf(index, value))).events();
    }
}
