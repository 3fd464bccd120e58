package dev.openrec.core.state;

import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.EventsDigest;
import dev.openrec.core.feature.TalliesByAction;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The address of one small value in the state of an entity or an event set's member. {@code V} is the value's type. */
public sealed interface StateCellKey<V> {
    /** Casts a value that was stored in this cell back to the cell's type. */
    @SuppressWarnings("unchecked") // StateCellStore.put accepts only a V for this cell.
    default @Nullable V cast(@Nullable Object stored) {
        return (V) stored;
    }

    /** A cell that holds a number. The cell is removed when the number is 0. */
    sealed interface OfLong extends StateCellKey<Long> {}

    record Totals() implements StateCellKey<TalliesByAction> {}

    /** The {@link EventsDigest} of the counted events. */
    record Digest() implements OfLong {}

    /** A node of an {@link EventTallyTimeTree}. */
    record PeriodAt(int level, long index) implements StateCellKey<EventTimelineNode> {}

    /** A node of a {@link CellBackedLongSet}. It holds one bit for each child that is not empty. */
    record BitmapNode(int level, long index) implements OfLong {}

    /** The number of events that have this value in this dimension. */
    record References(DistinctCountDimension dimension, String value) implements OfLong {}

    /** The number of distinct values in this dimension. */
    record DistinctValues(DistinctCountDimension dimension) implements OfLong {}

    /** The first few kilobytes of a field's names and their weights, packed into one value. */
    record PackedWeights(EventField field) implements StateCellKey<byte[]> {}

    /** The number of a field's names that did not fit in {@link PackedWeights}, and are in a heap instead. */
    record NameCount(EventField field) implements OfLong {}

    /**
     * The name in one slot of that heap. Slots are numbered from 0 without gaps, so they can be listed without a scan.
     */
    record NameAt(EventField field, long slot) implements StateCellKey<String> {}

    record WeightOf(EventField field, String name) implements StateCellKey<Weight> {}

    record Weight(long slot, BigDecimal sum) {}

    /** A cell of the separate {@link EventTallyTimeTree} of one overflow action. */
    record OfAction<V>(String action, StateCellKey<V> cell) implements StateCellKey<V> {}

    /** A page of the tree of an {@link EntityOperatorState}. */
    record TreePage(long number) implements StateCellKey<byte[]> {}

    /** The times of up to 16 of the events that support a set member. */
    record PackedTimes() implements StateCellKey<Times> {}

    record Times(List<Long> seconds) {}

    /** The number of events in this second that support a set member and are not in {@link PackedTimes}. */
    record Supporters(long second) implements OfLong {}
}
