package dev.openrec.core.state;

import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.TalliesByAction;
import java.math.BigDecimal;
import java.util.List;

/** The address of one small value in the state of an entity or an event set's member. {@code V} is the value's type. */
public sealed interface StateCell<V> {
    /** Reads a stored value back as this cell's type. */
    Class<V> type();

    /** A cell that holds a number. The cell is removed when the number is 0. */
    sealed interface OfLong extends StateCell<Long> {
        @Override
        default Class<Long> type() {
            return Long.class;
        }
    }

    record Totals() implements StateCell<TalliesByAction> {
        @Override
        public Class<TalliesByAction> type() {
            return TalliesByAction.class;
        }
    }

    /** A node of an {@link EventTimeline}. */
    record PeriodAt(int level, long index) implements StateCell<TimelinePeriod> {
        @Override
        public Class<TimelinePeriod> type() {
            return TimelinePeriod.class;
        }
    }

    /** A node of a {@link CellBackedLongSet}. It holds one bit for each child that is not empty. */
    record Span(int level, long index) implements OfLong {}

    /** The number of events that have this value in this dimension. */
    record References(DistinctCountDimension dimension, String value) implements OfLong {}

    /** The number of distinct values in this dimension. */
    record DistinctValues(DistinctCountDimension dimension) implements OfLong {}

    /** The first few kilobytes of a field's names and their weights, packed into one value. */
    record FewWeights(EventField field) implements StateCell<byte[]> {
        @Override
        public Class<byte[]> type() {
            return byte[].class;
        }
    }

    /** The number of a field's names that did not fit in {@link FewWeights}, and are in a heap instead. */
    record NameCount(EventField field) implements OfLong {}

    /**
     * The name in one slot of that heap. Slots are numbered from 0 without gaps, so they can be listed without a scan.
     */
    record NameAt(EventField field, long slot) implements StateCell<String> {
        @Override
        public Class<String> type() {
            return String.class;
        }
    }

    record WeightOf(EventField field, String name) implements StateCell<Weight> {
        @Override
        public Class<Weight> type() {
            return Weight.class;
        }
    }

    record Weight(long slot, BigDecimal sum) {}

    /** A cell of the separate {@link EventTimeline} of one overflow action. */
    record OfAction<V>(String action, StateCell<V> cell) implements StateCell<V> {
        @Override
        public Class<V> type() {
            return cell.type();
        }
    }

    /** How many distinct values a measure has. */
    record ValueCount(int measure) implements OfLong {}

    /** The number of events that have this value, for a distinct-count measure. */
    record Occurrences(int measure, String value) implements OfLong {}

    /** A slot in the heap of a minimum or maximum. The answer is in slot 0. */
    record ValueAt(int measure, long slot) implements StateCell<Double> {
        @Override
        public Class<Double> type() {
            return Double.class;
        }
    }

    record RankOf(int measure, double value) implements StateCell<Rank> {
        @Override
        public Class<Rank> type() {
            return Rank.class;
        }
    }

    record Rank(long slot, long events) {}

    /** The times of up to 16 of the events that support a set member. */
    record FewTimes() implements StateCell<Times> {
        @Override
        public Class<Times> type() {
            return Times.class;
        }
    }

    record Times(List<Long> seconds) {}

    /** The number of events in this second that support a set member and are not in {@link FewTimes}. */
    record Supporters(long second) implements OfLong {}
}
