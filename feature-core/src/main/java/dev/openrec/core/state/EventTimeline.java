package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventTally;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.snapshot.SnapshotBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An entity's tallies by second, in a fixed tree of periods that does not depend on any catalog. A period lists its
 * seconds while they are few, and is divided into parts beyond that. So a quiet entity takes few cells, an event
 * touches at most one cell on each level, and a tile of a busy entity is read as one sum. The cells depend only on
 * the events that are counted, not on how they came to be.
 */
final class EventTimeline {
    private static final long DAY = EpochTime.SECONDS_PER_DAY;

    /** The seconds in a period of each level. Every width of a tile is among them. */
    private static final long[] WIDTH = {8 * DAY, DAY, DAY / 4, 3600, 600, 60};

    private static final int MAX_LEAF_SECONDS = 128;

    private final StateCellStore cells;

    /** The indexes of the widest periods that have events. */
    private final CellBackedLongSet widest;

    EventTimeline(StateCellStore cells) {
        this.cells = cells;
        this.widest = new CellBackedLongSet(cells);
    }

    /** Returns whether that was its day's first event or its last. */
    boolean change(long second, @Nullable String action, EventTally change) {
        StateCell.PeriodAt at = new StateCell.PeriodAt(0, second / WIDTH[0]);
        TimelinePeriod before = widest.contains(at.index()) ? periodAt(at) : TimelinePeriod.Leaf.EMPTY;
        TimelinePeriod after = change(at, before, second, action, change);
        if (before.activeSeconds() == 0) {
            widest.add(at.index());
        } else if (after.activeSeconds() == 0) {
            widest.remove(at.index());
        }
        return hasDayOf(second, before) != hasDayOf(second, after);
    }

    /** The earliest active second, or -1. */
    long first() {
        return descend(widest.least(), Long::numberOfTrailingZeros).earliest();
    }

    /** The latest active second, or -1. */
    long last() {
        return descend(widest.greatest(), CellBackedLongSet::highestBit).latestUpTo(Long.MAX_VALUE);
    }

    /** Gives the tallies of the seconds from {@code first} to {@code last} their final form. */
    interface TallyAdjuster {
        TalliesByAction of(long first, long last, TalliesByAction tallies);
    }

    void addTo(SnapshotBuilder snapshot, TallyAdjuster refinement) {
        long oldest = snapshot.oldestSecond();
        widest.forEachDownTo(
                oldest / WIDTH[0], index -> addTo(snapshot, refinement, new StateCell.PeriodAt(0, index), oldest));
    }

    /** Hands over the tallies from {@code first} to {@code last}: single seconds, and whole periods under their first. */
    void forEachBetween(long first, long last, TimelinePeriod.Sink sink) {
        widest.forEachDownTo(
                Math.max(0, first) / WIDTH[0],
                index -> forEachBetween(new StateCell.PeriodAt(0, index), first, last, sink));
    }

    private void forEachBetween(StateCell.PeriodAt at, long first, long last, TimelinePeriod.Sink sink) {
        if (lastOf(at) < first || last < firstOf(at)) {
            return;
        }
        TimelinePeriod period = periodAt(at);
        if (!(period instanceof TimelinePeriod.Branch divided)) {
            ((TimelinePeriod.Leaf) period).forEachBetween(first, last, sink);
        } else if (first <= firstOf(at) && lastOf(at) <= last) {
            sink.accept(firstOf(at), divided.sum().copy());
        } else {
            partsOf(at, divided.parts()).forEach(part -> forEachBetween(part, first, last, sink));
        }
    }

    private void addTo(SnapshotBuilder snapshot, TallyAdjuster refinement, StateCell.PeriodAt at, long oldest) {
        if (lastOf(at) < oldest) {
            return;
        }
        TimelinePeriod period = periodAt(at);
        if (!(period instanceof TimelinePeriod.Branch divided)) {
            ((TimelinePeriod.Leaf) period)
                    .forEachBetween(
                            oldest,
                            Long.MAX_VALUE,
                            (second, tallies) -> snapshot.addSecond(second, refinement.of(second, second, tallies)));
        } else if (snapshot.acceptsAsOneBucket(firstOf(at), lastOf(at))) {
            snapshot.addSecond(
                    firstOf(at),
                    refinement.of(firstOf(at), lastOf(at), divided.sum().copy()));
        } else {
            partsOf(at, divided.parts()).forEach(part -> addTo(snapshot, refinement, part, oldest));
        }
    }

    private TimelinePeriod change(
            StateCell.PeriodAt at, TimelinePeriod before, long second, @Nullable String action, EventTally change) {
        if (!(before instanceof TimelinePeriod.Branch divided)) {
            return store(at, ((TimelinePeriod.Leaf) before).with(second, action, change));
        }
        StateCell.PeriodAt part = new StateCell.PeriodAt(at.level() + 1, second / WIDTH[at.level() + 1]);
        long bit = bitOf(second, at.level());
        TimelinePeriod partBefore = (divided.parts() & bit) == 0 ? TimelinePeriod.Leaf.EMPTY : periodAt(part);
        TimelinePeriod partAfter = change(part, partBefore, second, action, change);
        long activeSeconds = divided.activeSeconds() + partAfter.activeSeconds() - partBefore.activeSeconds();
        long parts = partAfter.activeSeconds() == 0 ? divided.parts() & ~bit : divided.parts() | bit;
        if (activeSeconds <= MAX_LEAF_SECONDS) {
            return store(at, new TimelinePeriod.Leaf(activeSeconds, takeEntries(partsOf(at, parts))));
        }
        TalliesByAction sum = divided.sum().copy();
        sum.add(action, change);
        TimelinePeriod after = new TimelinePeriod.Branch(activeSeconds, parts, sum);
        cells.put(at, after);
        return after;
    }

    /** Stores the seconds, divided if they are too many. A period of the last level never has too many. */
    private TimelinePeriod store(StateCell.PeriodAt at, TimelinePeriod.Leaf seconds) {
        if (seconds.activeSeconds() == 0) {
            cells.remove(at);
            return seconds;
        }
        TimelinePeriod kept = seconds.activeSeconds() <= MAX_LEAF_SECONDS ? seconds : divide(at, seconds);
        cells.put(at, kept);
        return kept;
    }

    private TimelinePeriod divide(StateCell.PeriodAt at, TimelinePeriod.Leaf seconds) {
        long parts = 0;
        for (StateCell.PeriodAt part : partsOf(at, (1L << partCount(at.level())) - 1)) {
            TimelinePeriod.Leaf within = seconds.between(firstOf(part), lastOf(part));
            if (within.activeSeconds() > 0) {
                store(part, within);
                parts |= bitOf(firstOf(part), at.level());
            }
        }
        TalliesByAction sum = new TalliesByAction();
        seconds.forEachBetween(0, Long.MAX_VALUE, (second, tallies) -> sum.addAll(tallies));
        return new TimelinePeriod.Branch(seconds.activeSeconds(), parts, sum);
    }

    private byte[] takeEntries(List<StateCell.PeriodAt> listedParts) {
        ByteWriter entries = new ByteWriter();
        for (StateCell.PeriodAt part : listedParts) {
            entries.raw(((TimelinePeriod.Leaf) periodAt(part)).entries());
            cells.remove(part);
        }
        return entries.toBytes();
    }

    private TimelinePeriod.Leaf descend(long widestIndex, LongToIntFunction choosePart) {
        StateCell.PeriodAt at = new StateCell.PeriodAt(0, widestIndex);
        TimelinePeriod period = widestIndex < 0 ? TimelinePeriod.Leaf.EMPTY : periodAt(at);
        while (period instanceof TimelinePeriod.Branch divided) {
            at = partOf(at, choosePart.applyAsInt(divided.parts()));
            period = periodAt(at);
        }
        return (TimelinePeriod.Leaf) period;
    }

    private TimelinePeriod periodAt(StateCell.PeriodAt at) {
        return requireNonNullElse(cells.get(at), TimelinePeriod.Leaf.EMPTY);
    }

    /** The parts of the widest periods are days. */
    private static boolean hasDayOf(long second, TimelinePeriod widest) {
        long midnight = second - second % DAY;
        return widest instanceof TimelinePeriod.Branch divided
                ? (divided.parts() & bitOf(second, 0)) != 0
                : ((TimelinePeriod.Leaf) widest).latestUpTo(midnight + DAY - 1) >= midnight;
    }

    /** Newest first. */
    private static List<StateCell.PeriodAt> partsOf(StateCell.PeriodAt at, long parts) {
        List<StateCell.PeriodAt> cells = new ArrayList<>();
        for (long left = parts; left != 0; left ^= Long.highestOneBit(left)) {
            cells.add(partOf(at, CellBackedLongSet.highestBit(left)));
        }
        return cells;
    }

    private static StateCell.PeriodAt partOf(StateCell.PeriodAt at, int part) {
        return new StateCell.PeriodAt(at.level() + 1, at.index() * partCount(at.level()) + part);
    }

    private static long partCount(int level) {
        return WIDTH[level] / WIDTH[level + 1];
    }

    private static long bitOf(long second, int level) {
        return 1L << (second % WIDTH[level] / WIDTH[level + 1]);
    }

    private static long firstOf(StateCell.PeriodAt at) {
        return at.index() * WIDTH[at.level()];
    }

    private static long lastOf(StateCell.PeriodAt at) {
        return firstOf(at) + WIDTH[at.level()] - 1;
    }
}
