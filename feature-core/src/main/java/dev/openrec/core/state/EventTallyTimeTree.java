package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventCountAndSums;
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
final class EventTallyTimeTree {
    private static final long DAY = EpochTime.SECONDS_PER_DAY;

    /** The length in seconds of a period at each level. Every tile width is one of these lengths. */
    private static final long[] WIDTH = {8 * DAY, DAY, DAY / 4, 3600, 600, 60};

    private static final int MAX_LEAF_SECONDS = 128;

    private final StateCellStore cells;

    /** The indexes of the top-level periods that have events. */
    private final CellBackedLongSet topLevel;

    EventTallyTimeTree(StateCellStore cells) {
        this.cells = cells;
        this.topLevel = new CellBackedLongSet(cells);
    }

    /** Adds the tally to a second, and returns whether that second's day gained its first event or lost its last. */
    boolean change(long second, @Nullable String action, EventCountAndSums change) {
        StateCellKey.PeriodAt at = new StateCellKey.PeriodAt(0, second / WIDTH[0]);
        EventTimelineNode before = topLevel.contains(at.index()) ? periodAt(at) : EventTimelineNode.Leaf.EMPTY;
        EventTimelineNode after = change(at, before, second, action, change);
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

    boolean hasEventSince(long second) {
        long newest = topLevel.greatest();
        long period = Math.floorDiv(second, WIDTH[0]);
        return newest >= 0 && (newest == period ? last() >= second : newest > period);
    }

    /** Decides whether the seconds from {@code first} to {@code last} may be visited as one sum. */
    interface MergeRule {
        boolean merges(long first, long last);
    }

    /** Visits the tallies from {@code first} to {@code last}. A branch within that range is visited as one sum. */
    void forEachBetween(long first, long last, EventTimelineNode.Sink sink) {
        forEachBetween(first, last, (start, end) -> first <= start && end <= last, sink);
    }

    /** Visits the tallies from {@code first} to {@code last}, newest first. The rule says which branches to sum. */
    void forEachBetween(long first, long last, MergeRule rule, EventTimelineNode.Sink sink) {
        topLevel.forEachDownTo(
                Math.max(0, first) / WIDTH[0],
                index -> visit(new StateCellKey.PeriodAt(0, index), first, last, rule, sink));
    }

    private void visit(StateCellKey.PeriodAt at, long first, long last, MergeRule rule, EventTimelineNode.Sink sink) {
        if (lastOf(at) < first || last < firstOf(at)) {
            return;
        }
        EventTimelineNode period = periodAt(at);
        if (!(period instanceof EventTimelineNode.Branch branch)) {
            ((EventTimelineNode.Leaf) period).forEachBetween(first, last, sink);
        } else if (rule.merges(firstOf(at), lastOf(at))) {
            sink.accept(firstOf(at), lastOf(at), branch.sum().copy());
        } else {
            partsOf(at, branch.parts()).forEach(part -> visit(part, first, last, rule, sink));
        }
    }

    private EventTimelineNode change(
            StateCellKey.PeriodAt at,
            EventTimelineNode before,
            long second,
            @Nullable String action,
            EventCountAndSums change) {
        if (!(before instanceof EventTimelineNode.Branch branch)) {
            return store(at, ((EventTimelineNode.Leaf) before).with(second, action, change));
        }
        StateCellKey.PeriodAt part = new StateCellKey.PeriodAt(at.level() + 1, second / WIDTH[at.level() + 1]);
        long bit = bitOf(second, at.level());
        EventTimelineNode partBefore = (branch.parts() & bit) == 0 ? EventTimelineNode.Leaf.EMPTY : periodAt(part);
        EventTimelineNode partAfter = change(part, partBefore, second, action, change);
        long activeSeconds = branch.activeSeconds() + partAfter.activeSeconds() - partBefore.activeSeconds();
        long parts = partAfter.activeSeconds() == 0 ? branch.parts() & ~bit : branch.parts() | bit;
        if (activeSeconds <= MAX_LEAF_SECONDS) {
            return store(at, new EventTimelineNode.Leaf(activeSeconds, takeEntries(partsOf(at, parts))));
        }
        TalliesByAction sum = branch.sum().copy();
        sum.add(action, change);
        EventTimelineNode after = new EventTimelineNode.Branch(activeSeconds, parts, sum);
        cells.put(at, after);
        return after;
    }

    /** Stores a leaf, or splits it if it has too many seconds. A period of the deepest level always fits in a leaf. */
    private EventTimelineNode store(StateCellKey.PeriodAt at, EventTimelineNode.Leaf seconds) {
        if (seconds.activeSeconds() == 0) {
            cells.remove(at);
            return seconds;
        }
        EventTimelineNode kept = seconds.activeSeconds() <= MAX_LEAF_SECONDS ? seconds : split(at, seconds);
        cells.put(at, kept);
        return kept;
    }

    private EventTimelineNode split(StateCellKey.PeriodAt at, EventTimelineNode.Leaf seconds) {
        long parts = 0;
        for (StateCellKey.PeriodAt part : partsOf(at, (1L << partCount(at.level())) - 1)) {
            EventTimelineNode.Leaf within = seconds.between(firstOf(part), lastOf(part));
            if (within.activeSeconds() > 0) {
                store(part, within);
                parts |= bitOf(firstOf(part), at.level());
            }
        }
        TalliesByAction sum = new TalliesByAction();
        seconds.forEachBetween(0, Long.MAX_VALUE, (start, end, tallies) -> sum.addAll(tallies));
        return new EventTimelineNode.Branch(seconds.activeSeconds(), parts, sum);
    }

    private byte[] takeEntries(List<StateCellKey.PeriodAt> leaves) {
        ByteWriter entries = new ByteWriter();
        for (StateCellKey.PeriodAt part : leaves) {
            entries.raw(((EventTimelineNode.Leaf) periodAt(part)).entries());
            cells.remove(part);
        }
        return entries.toBytes();
    }

    private EventTimelineNode.Leaf descend(long topLevelIndex, LongToIntFunction choosePart) {
        StateCellKey.PeriodAt at = new StateCellKey.PeriodAt(0, topLevelIndex);
        EventTimelineNode period = topLevelIndex < 0 ? EventTimelineNode.Leaf.EMPTY : periodAt(at);
        while (period instanceof EventTimelineNode.Branch branch) {
            at = partOf(at, choosePart.applyAsInt(branch.parts()));
            period = periodAt(at);
        }
        return (EventTimelineNode.Leaf) period;
    }

    private EventTimelineNode periodAt(StateCellKey.PeriodAt at) {
        return requireNonNullElse(cells.get(at), EventTimelineNode.Leaf.EMPTY);
    }

    /** Whether a top-level period has events on the day of {@code second}. The children of such a period are days. */
    private static boolean hasDayOf(long second, EventTimelineNode topLevel) {
        long midnight = second - second % DAY;
        return topLevel instanceof EventTimelineNode.Branch branch
                ? (branch.parts() & bitOf(second, 0)) != 0
                : ((EventTimelineNode.Leaf) topLevel).latestUpTo(midnight + DAY - 1) >= midnight;
    }

    /** Returns the child periods whose bits are set in {@code parts}, newest first. */
    private static List<StateCellKey.PeriodAt> partsOf(StateCellKey.PeriodAt at, long parts) {
        List<StateCellKey.PeriodAt> cells = new ArrayList<>();
        for (long left = parts; left != 0; left ^= Long.highestOneBit(left)) {
            cells.add(partOf(at, CellBackedLongSet.highestBit(left)));
        }
        return cells;
    }

    private static StateCellKey.PeriodAt partOf(StateCellKey.PeriodAt at, int part) {
        return new StateCellKey.PeriodAt(at.level() + 1, at.index() * partCount(at.level()) + part);
    }

    private static long partCount(int level) {
        return WIDTH[level] / WIDTH[level + 1];
    }

    private static long bitOf(long second, int level) {
        return 1L << (second % WIDTH[level] / WIDTH[level + 1]);
    }

    private static long firstOf(StateCellKey.PeriodAt at) {
        return at.index() * WIDTH[at.level()];
    }

    private static long lastOf(StateCellKey.PeriodAt at) {
        return firstOf(at) + WIDTH[at.level()] - 1;
    }
}
