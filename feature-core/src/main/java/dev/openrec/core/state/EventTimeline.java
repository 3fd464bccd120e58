package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventTally;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.message.EpochTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An entity's tallies per second, stored as a tree of fixed time periods that does not depend on the catalog. A period
 * with few active seconds is a leaf that lists them; a busier period is a branch with a sum and shorter child periods.
 * So a quiet entity needs few cells, an event touches at most one cell per level, and a busy entity's tile is read as
 * one sum. The cells depend only on which events count, not on the order of additions and retractions.
 */
final class EventTimeline {
    private static final long DAY = EpochTime.SECONDS_PER_DAY;

    /** The length in seconds of a period at each level. Every tile width is one of these lengths. */
    private static final long[] WIDTH = {8 * DAY, DAY, DAY / 4, 3600, 600, 60};

    private static final int MAX_LEAF_SECONDS = 128;

    private final StateCellStore cells;

    /** The indexes of the top-level periods that have events. */
    private final CellBackedLongSet topLevel;

    EventTimeline(StateCellStore cells) {
        this.cells = cells;
        this.topLevel = new CellBackedLongSet(cells);
    }

    /** Adds the tally to a second, and returns whether that second's day gained its first event or lost its last. */
    boolean change(long second, @Nullable String action, EventTally change) {
        StateCell.PeriodAt at = new StateCell.PeriodAt(0, second / WIDTH[0]);
        TimelinePeriod before = topLevel.contains(at.index()) ? periodAt(at) : TimelinePeriod.Leaf.EMPTY;
        TimelinePeriod after = change(at, before, second, action, change);
        if (before.activeSeconds() == 0) {
            topLevel.add(at.index());
        } else if (after.activeSeconds() == 0) {
            topLevel.remove(at.index());
        }
        return hasDayOf(second, before) != hasDayOf(second, after);
    }

    /** The earliest active second, or -1. */
    long first() {
        return descend(topLevel.least(), Long::numberOfTrailingZeros).earliest();
    }

    /** The latest active second, or -1. */
    long last() {
        return descend(topLevel.greatest(), CellBackedLongSet::highestBit).latestUpTo(Long.MAX_VALUE);
    }

    /** Decides whether the seconds from {@code first} to {@code last} may be visited as one sum. */
    interface MergeRule {
        boolean merges(long first, long last);
    }

    /** Visits the tallies from {@code first} to {@code last}. A branch within that range is visited as one sum. */
    void forEachBetween(long first, long last, TimelinePeriod.Sink sink) {
        forEachBetween(first, last, (start, end) -> first <= start && end <= last, sink);
    }

    /** Visits the tallies from {@code first} to {@code last}, newest first. The rule says which branches to sum. */
    void forEachBetween(long first, long last, MergeRule rule, TimelinePeriod.Sink sink) {
        topLevel.forEachDownTo(
                Math.max(0, first) / WIDTH[0],
                index -> visit(new StateCell.PeriodAt(0, index), first, last, rule, sink));
    }

    private void visit(StateCell.PeriodAt at, long first, long last, MergeRule rule, TimelinePeriod.Sink sink) {
        if (lastOf(at) < first || last < firstOf(at)) {
            return;
        }
        TimelinePeriod period = periodAt(at);
        if (!(period instanceof TimelinePeriod.Branch branch)) {
            ((TimelinePeriod.Leaf) period).forEachBetween(first, last, sink);
        } else if (rule.merges(firstOf(at), lastOf(at))) {
            sink.accept(firstOf(at), lastOf(at), branch.sum().copy());
        } else {
            partsOf(at, branch.parts()).forEach(part -> visit(part, first, last, rule, sink));
        }
    }

    private TimelinePeriod change(
            StateCell.PeriodAt at, TimelinePeriod before, long second, @Nullable String action, EventTally change) {
        if (!(before instanceof TimelinePeriod.Branch branch)) {
            return store(at, ((TimelinePeriod.Leaf) before).with(second, action, change));
        }
        StateCell.PeriodAt part = new StateCell.PeriodAt(at.level() + 1, second / WIDTH[at.level() + 1]);
        long bit = bitOf(second, at.level());
        TimelinePeriod partBefore = (branch.parts() & bit) == 0 ? TimelinePeriod.Leaf.EMPTY : periodAt(part);
        TimelinePeriod partAfter = change(part, partBefore, second, action, change);
        long activeSeconds = branch.activeSeconds() + partAfter.activeSeconds() - partBefore.activeSeconds();
        long parts = partAfter.activeSeconds() == 0 ? branch.parts() & ~bit : branch.parts() | bit;
        if (activeSeconds <= MAX_LEAF_SECONDS) {
            return store(at, new TimelinePeriod.Leaf(activeSeconds, takeEntries(partsOf(at, parts))));
        }
        TalliesByAction sum = branch.sum().copy();
        sum.add(action, change);
        TimelinePeriod after = new TimelinePeriod.Branch(activeSeconds, parts, sum);
        cells.put(at, after);
        return after;
    }

    /** Stores a leaf, or splits it if it has too many seconds. A period of the deepest level always fits in a leaf. */
    private TimelinePeriod store(StateCell.PeriodAt at, TimelinePeriod.Leaf seconds) {
        if (seconds.activeSeconds() == 0) {
            cells.remove(at);
            return seconds;
        }
        TimelinePeriod kept = seconds.activeSeconds() <= MAX_LEAF_SECONDS ? seconds : split(at, seconds);
        cells.put(at, kept);
        return kept;
    }

    private TimelinePeriod split(StateCell.PeriodAt at, TimelinePeriod.Leaf seconds) {
        long parts = 0;
        for (StateCell.PeriodAt part : partsOf(at, (1L << partCount(at.level())) - 1)) {
            TimelinePeriod.Leaf within = seconds.between(firstOf(part), lastOf(part));
            if (within.activeSeconds() > 0) {
                store(part, within);
                parts |= bitOf(firstOf(part), at.level());
            }
        }
        TalliesByAction sum = new TalliesByAction();
        seconds.forEachBetween(0, Long.MAX_VALUE, (start, end, tallies) -> sum.addAll(tallies));
        return new TimelinePeriod.Branch(seconds.activeSeconds(), parts, sum);
    }

    private byte[] takeEntries(List<StateCell.PeriodAt> leaves) {
        ByteWriter entries = new ByteWriter();
        for (StateCell.PeriodAt part : leaves) {
            entries.raw(((TimelinePeriod.Leaf) periodAt(part)).entries());
            cells.remove(part);
        }
        return entries.toBytes();
    }

    private TimelinePeriod.Leaf descend(long topLevelIndex, LongToIntFunction choosePart) {
        StateCell.PeriodAt at = new StateCell.PeriodAt(0, topLevelIndex);
        TimelinePeriod period = topLevelIndex < 0 ? TimelinePeriod.Leaf.EMPTY : periodAt(at);
        while (period instanceof TimelinePeriod.Branch branch) {
            at = partOf(at, choosePart.applyAsInt(branch.parts()));
            period = periodAt(at);
        }
        return (TimelinePeriod.Leaf) period;
    }

    private TimelinePeriod periodAt(StateCell.PeriodAt at) {
        return requireNonNullElse(cells.get(at), TimelinePeriod.Leaf.EMPTY);
    }

    /** Whether a top-level period has events on the day of {@code second}. The children of such a period are days. */
    private static boolean hasDayOf(long second, TimelinePeriod topLevel) {
        long midnight = second - second % DAY;
        return topLevel instanceof TimelinePeriod.Branch branch
                ? (branch.parts() & bitOf(second, 0)) != 0
                : ((TimelinePeriod.Leaf) topLevel).latestUpTo(midnight + DAY - 1) >= midnight;
    }

    /** Returns the child periods whose bits are set in {@code parts}, newest first. */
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
