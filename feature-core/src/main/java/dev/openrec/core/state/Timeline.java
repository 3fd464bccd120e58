package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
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
final class Timeline {
    private static final long DAY = EpochTime.SECONDS_PER_DAY;

    /** The seconds in a period of each level. Every width of a tile is among them. */
    private static final long[] WIDTH = {8 * DAY, DAY, DAY / 4, 3600, 600, 60};

    private static final int MOST_LISTED = 128;

    private final Cells cells;

    /** The indexes of the widest periods that have events. */
    private final NumberSet widest;

    Timeline(Cells cells) {
        this.cells = cells;
        this.widest = new NumberSet(cells);
    }

    /** Returns whether that was its day's first event or its last. */
    boolean change(long second, @Nullable String action, Tally change) {
        Cell.PeriodAt at = new Cell.PeriodAt(0, second / WIDTH[0]);
        Period before = widest.contains(at.index()) ? periodAt(at) : Period.Listed.EMPTY;
        Period after = change(at, before, second, action, change);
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
        return descend(widest.greatest(), NumberSet::highestBit).latestUpTo(Long.MAX_VALUE);
    }

    /** Gives the tallies of the seconds from {@code first} to {@code last} their final form. */
    interface Refinement {
        Tallies of(long first, long last, Tallies tallies);
    }

    void addTo(SnapshotBuilder snapshot, Refinement refinement) {
        long oldest = snapshot.oldestSecond();
        widest.forEachDownTo(
                oldest / WIDTH[0], index -> addTo(snapshot, refinement, new Cell.PeriodAt(0, index), oldest));
    }

    /** Hands over the tallies from {@code first} to {@code last}: single seconds, and whole periods under their first. */
    void forEachBetween(long first, long last, Period.Sink sink) {
        widest.forEachDownTo(
                Math.max(0, first) / WIDTH[0], index -> forEachBetween(new Cell.PeriodAt(0, index), first, last, sink));
    }

    private void forEachBetween(Cell.PeriodAt at, long first, long last, Period.Sink sink) {
        if (lastOf(at) < first || last < firstOf(at)) {
            return;
        }
        Period period = periodAt(at);
        if (!(period instanceof Period.Divided divided)) {
            ((Period.Listed) period).forEachBetween(first, last, sink);
        } else if (first <= firstOf(at) && lastOf(at) <= last) {
            sink.accept(firstOf(at), divided.sum().copy());
        } else {
            partsOf(at, divided.parts()).forEach(part -> forEachBetween(part, first, last, sink));
        }
    }

    private void addTo(SnapshotBuilder snapshot, Refinement refinement, Cell.PeriodAt at, long oldest) {
        if (lastOf(at) < oldest) {
            return;
        }
        Period period = periodAt(at);
        if (!(period instanceof Period.Divided divided)) {
            ((Period.Listed) period)
                    .forEachBetween(
                            oldest,
                            Long.MAX_VALUE,
                            (second, tallies) -> snapshot.addSecond(second, refinement.of(second, second, tallies)));
        } else if (snapshot.takesWhole(firstOf(at), lastOf(at))) {
            snapshot.addSecond(
                    firstOf(at),
                    refinement.of(firstOf(at), lastOf(at), divided.sum().copy()));
        } else {
            partsOf(at, divided.parts()).forEach(part -> addTo(snapshot, refinement, part, oldest));
        }
    }

    private Period change(Cell.PeriodAt at, Period before, long second, @Nullable String action, Tally change) {
        if (!(before instanceof Period.Divided divided)) {
            return keep(at, ((Period.Listed) before).with(second, action, change));
        }
        Cell.PeriodAt part = new Cell.PeriodAt(at.level() + 1, second / WIDTH[at.level() + 1]);
        long bit = bitOf(second, at.level());
        Period partBefore = (divided.parts() & bit) == 0 ? Period.Listed.EMPTY : periodAt(part);
        Period partAfter = change(part, partBefore, second, action, change);
        long activeSeconds = divided.activeSeconds() + partAfter.activeSeconds() - partBefore.activeSeconds();
        long parts = partAfter.activeSeconds() == 0 ? divided.parts() & ~bit : divided.parts() | bit;
        if (activeSeconds <= MOST_LISTED) {
            return keep(at, new Period.Listed(activeSeconds, takeEntries(partsOf(at, parts))));
        }
        Tallies sum = divided.sum().copy();
        sum.add(action, change);
        Period after = new Period.Divided(activeSeconds, parts, sum);
        cells.put(at, after);
        return after;
    }

    /** Stores the seconds, divided if they are too many. A period of the last level never has too many. */
    private Period keep(Cell.PeriodAt at, Period.Listed seconds) {
        if (seconds.activeSeconds() == 0) {
            cells.remove(at);
            return seconds;
        }
        Period kept = seconds.activeSeconds() <= MOST_LISTED ? seconds : divide(at, seconds);
        cells.put(at, kept);
        return kept;
    }

    private Period divide(Cell.PeriodAt at, Period.Listed seconds) {
        long parts = 0;
        for (Cell.PeriodAt part : partsOf(at, (1L << partCount(at.level())) - 1)) {
            Period.Listed within = seconds.between(firstOf(part), lastOf(part));
            if (within.activeSeconds() > 0) {
                keep(part, within);
                parts |= bitOf(firstOf(part), at.level());
            }
        }
        Tallies sum = new Tallies();
        seconds.forEachBetween(0, Long.MAX_VALUE, (second, tallies) -> sum.addAll(tallies));
        return new Period.Divided(seconds.activeSeconds(), parts, sum);
    }

    private byte[] takeEntries(List<Cell.PeriodAt> listedParts) {
        ByteWriter entries = new ByteWriter();
        for (Cell.PeriodAt part : listedParts) {
            entries.raw(((Period.Listed) periodAt(part)).entries());
            cells.remove(part);
        }
        return entries.toBytes();
    }

    private Period.Listed descend(long widestIndex, LongToIntFunction choosePart) {
        Cell.PeriodAt at = new Cell.PeriodAt(0, widestIndex);
        Period period = widestIndex < 0 ? Period.Listed.EMPTY : periodAt(at);
        while (period instanceof Period.Divided divided) {
            at = partOf(at, choosePart.applyAsInt(divided.parts()));
            period = periodAt(at);
        }
        return (Period.Listed) period;
    }

    private Period periodAt(Cell.PeriodAt at) {
        return requireNonNullElse(cells.get(at), Period.Listed.EMPTY);
    }

    /** The parts of the widest periods are days. */
    private static boolean hasDayOf(long second, Period widest) {
        long midnight = second - second % DAY;
        return widest instanceof Period.Divided divided
                ? (divided.parts() & bitOf(second, 0)) != 0
                : ((Period.Listed) widest).latestUpTo(midnight + DAY - 1) >= midnight;
    }

    /** Newest first. */
    private static List<Cell.PeriodAt> partsOf(Cell.PeriodAt at, long parts) {
        List<Cell.PeriodAt> cells = new ArrayList<>();
        for (long left = parts; left != 0; left ^= Long.highestOneBit(left)) {
            cells.add(partOf(at, NumberSet.highestBit(left)));
        }
        return cells;
    }

    private static Cell.PeriodAt partOf(Cell.PeriodAt at, int part) {
        return new Cell.PeriodAt(at.level() + 1, at.index() * partCount(at.level()) + part);
    }

    private static long partCount(int level) {
        return WIDTH[level] / WIDTH[level + 1];
    }

    private static long bitOf(long second, int level) {
        return 1L << (second % WIDTH[level] / WIDTH[level + 1]);
    }

    private static long firstOf(Cell.PeriodAt at) {
        return at.index() * WIDTH[at.level()];
    }

    private static long lastOf(Cell.PeriodAt at) {
        return firstOf(at) + WIDTH[at.level()] - 1;
    }
}
