package dev.openrec.core.state;

import dev.openrec.core.feature.Dimension;
import dev.openrec.core.feature.Facet;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.message.EpochTime;
import java.math.BigDecimal;
import java.util.List;
import java.util.OptionalLong;

/** The address of one small value in the state of an entity or a set member; {@code V} is the value's type. */
public sealed interface Cell<V> {
    /** Reads a stored value back as this cell's type. */
    Class<V> type();

    /** The epoch day that the cell is about, if it is about no more than one. An engine may store a day's together. */
    default OptionalLong day() {
        return OptionalLong.empty();
    }

    /** A cell that holds tallies by action. */
    sealed interface OfTallies extends Cell<Tallies> {
        @Override
        default Class<Tallies> type() {
            return Tallies.class;
        }
    }

    /** A cell that holds a number, and is absent instead of 0. */
    sealed interface OfLong extends Cell<Long> {
        @Override
        default Class<Long> type() {
            return Long.class;
        }
    }

    record Totals() implements OfTallies {}

    record Second(long second) implements OfTallies {
        @Override
        public OptionalLong day() {
            return OptionalLong.of(second / EpochTime.SECONDS_PER_DAY);
        }
    }

    /** A span of time, with one bit for each of its parts that has events. */
    record Span(int level, long index) implements OfLong {
        @Override
        public OptionalLong day() {
            return ActiveSeconds.dayOf(this);
        }
    }

    /** How many events have this value. */
    record References(Dimension dimension, String value) implements OfLong {
        @Override
        public OptionalLong day() {
            return dimension == Dimension.DAY ? OptionalLong.of(Long.parseLong(value)) : OptionalLong.empty();
        }
    }

    record DistinctValues(Dimension dimension) implements OfLong {}

    record NameCount(Facet facet) implements OfLong {}

    /** Names are numbered from 0 without gaps, so that they can be listed without a scan. */
    record NameAt(Facet facet, long slot) implements Cell<String> {
        @Override
        public Class<String> type() {
            return String.class;
        }
    }

    record WeightOf(Facet facet, String name) implements Cell<Weight> {
        @Override
        public Class<Weight> type() {
            return Weight.class;
        }
    }

    record Weight(long slot, BigDecimal sum) {}

    /** How many distinct values a measure has. */
    record ValueCount(int measure) implements OfLong {}

    /** How many events give a distinct count this value. */
    record Occurrences(int measure, String value) implements OfLong {}

    /** A slot in the heap of a minimum or maximum. The answer is in slot 0. */
    record ValueAt(int measure, long slot) implements Cell<Double> {
        @Override
        public Class<Double> type() {
            return Double.class;
        }
    }

    record RankOf(int measure, double value) implements Cell<Rank> {
        @Override
        public Class<Rank> type() {
            return Rank.class;
        }
    }

    record Rank(long slot, long events) {}

    /** Some of the times of the events that support a set member. */
    record FewTimes() implements Cell<Times> {
        @Override
        public Class<Times> type() {
            return Times.class;
        }
    }

    record Times(List<Long> seconds) {}

    /** How many more events support a set member in this second. */
    record Supporters(long second) implements OfLong {
        @Override
        public OptionalLong day() {
            return OptionalLong.of(second / EpochTime.SECONDS_PER_DAY);
        }
    }
}
