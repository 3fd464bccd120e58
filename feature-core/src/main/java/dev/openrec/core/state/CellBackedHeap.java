package dev.openrec.core.state;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** A binary heap whose slots are state cells, numbered from 0 without gaps. A change touches O(log n) slots. */
interface CellBackedHeap<E> {
    /** Returns the heap's order. Slot 0 holds the first value in that order. */
    Comparator<E> order();

    E valueAt(long slot);

    /** Puts a value that is in the heap into another slot. */
    void move(E value, long slot);

    /** Sifts the empty slot {@code free} up or down until the value belongs there, and returns the final slot. */
    default long slotFor(E value, long free, long size) {
        long slot = free;
        while (slot > 0) {
            E parent = valueAt((slot - 1) / 2);
            if (order().compare(value, parent) >= 0) {
                break;
            }
            move(parent, slot);
            slot = (slot - 1) / 2;
        }
        for (long child = 2 * slot + 1; slot >= free && child < size; child = 2 * slot + 1) {
            if (child + 1 < size && order().compare(valueAt(child + 1), valueAt(child)) < 0) {
                child++;
            }
            E first = valueAt(child);
            if (order().compare(first, value) >= 0) {
                break;
            }
            move(first, slot);
            slot = child;
        }
        return slot;
    }

    /** Returns the first {@code limit} values in order, reading about two slots for each. */
    default List<E> first(int limit, long size) {
        List<E> first = new ArrayList<>();
        if (size == 0) {
            return first;
        }
        PriorityQueue<Map.Entry<Long, E>> candidates = new PriorityQueue<>(Map.Entry.comparingByValue(order()));
        candidates.add(Map.entry(0L, valueAt(0)));
        while (first.size() < limit && !candidates.isEmpty()) {
            Map.Entry<Long, E> next = candidates.remove();
            first.add(next.getValue());
            for (long child = 2 * next.getKey() + 1; child < Math.min(size, 2 * next.getKey() + 3); child++) {
                candidates.add(Map.entry(child, valueAt(child)));
            }
        }
        return first;
    }
}
