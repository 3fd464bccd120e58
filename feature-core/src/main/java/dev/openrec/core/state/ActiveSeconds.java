package dev.openrec.core.state;

import dev.openrec.core.message.EpochTime;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.function.LongToIntFunction;

/**
 * The seconds in which an entity has events, as a fixed tree of spans: minute, hour, day, then 64 times wider at each
 * step. A span is stored only while it has an active second, and a change touches at most one span on each level.
 */
final class ActiveSeconds {
    private static final long DAY = EpochTime.SECONDS_PER_DAY;

    /** Seconds in a span of each level. The last covers every valid time. */
    private static final long[] WIDTH = {1, 60, 3600, DAY, DAY << 6, DAY << 12, DAY << 18, DAY << 24};

    private static final int ROOT = WIDTH.length - 1;

    private final Cells cells;

    ActiveSeconds(Cells cells) {
        this.cells = cells;
    }

    static OptionalLong dayOf(Cell.Span span) {
        long width = WIDTH[span.level()];
        return width <= DAY ? OptionalLong.of(span.index() * width / DAY) : OptionalLong.empty();
    }

    void add(long second) {
        mark(second, true);
    }

    void remove(long second) {
        mark(second, false);
    }

    /** The earliest active second, or 0. */
    long first() {
        return descend(Long::numberOfTrailingZeros);
    }

    /** The latest active second, or 0. */
    long last() {
        return descend(ActiveSeconds::highestBit);
    }

    void forEachNewestFirst(long oldest, LongConsumer action) {
        visit(ROOT, 0, oldest, action);
    }

    private void mark(long second, boolean active) {
        for (int level = 1; level <= ROOT; level++) {
            Cell.Span span = spanOf(level, second);
            long bit = 1L << (second % WIDTH[level] / WIDTH[level - 1]);
            long before = cells.number(span);
            long after = active ? before | bit : before & ~bit;
            cells.setNumber(span, after);
            if (before != 0 && after != 0) {
                return;
            }
        }
    }

    private long descend(LongToIntFunction choosePart) {
        long start = 0;
        for (int level = ROOT; level > 0; level--) {
            long parts = cells.number(spanOf(level, start));
            if (parts == 0) {
                return 0;
            }
            start += choosePart.applyAsInt(parts) * WIDTH[level - 1];
        }
        return start;
    }

    private void visit(int level, long start, long oldest, LongConsumer action) {
        if (start + WIDTH[level] <= oldest) {
            return;
        }
        if (level == 0) {
            action.accept(start);
            return;
        }
        for (long parts = cells.number(spanOf(level, start)); parts != 0; parts ^= Long.highestOneBit(parts)) {
            visit(level - 1, start + highestBit(parts) * WIDTH[level - 1], oldest, action);
        }
    }

    private static Cell.Span spanOf(int level, long second) {
        return new Cell.Span(level, second / WIDTH[level]);
    }

    private static int highestBit(long bits) {
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(bits);
    }
}
