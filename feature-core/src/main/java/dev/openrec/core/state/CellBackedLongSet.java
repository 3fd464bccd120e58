package dev.openrec.core.state;

import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongToIntFunction;

/**
 * A sorted set of non-negative numbers, large enough for any valid epoch second, stored in state cells as a bitmap tree
 * with 64 children per node. Only non-empty nodes are stored, and a change touches at most one node per level.
 */
final class CellBackedLongSet {
    private static final int BITS = 6;
    private static final int ROOT = 7;

    private final StateCellStore cells;

    CellBackedLongSet(StateCellStore cells) {
        this.cells = cells;
    }

    void add(long number) {
        update(number, (bits, bit) -> bits | bit);
    }

    void remove(long number) {
        update(number, (bits, bit) -> bits & ~bit);
    }

    boolean contains(long number) {
        return (cells.number(new StateCellKey.BitmapNode(1, number >> BITS)) & 1L << (number % Long.SIZE)) != 0;
    }

    /** -1 if the set is empty. */
    long least() {
        return descend(Long::numberOfTrailingZeros);
    }

    /** -1 if the set is empty. */
    long greatest() {
        return descend(CellBackedLongSet::highestBit);
    }

    void forEachDownTo(long least, LongConsumer action) {
        visit(ROOT, 0, least, action);
    }

    static int highestBit(long bits) {
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(bits);
    }

    /** Changes the number's bit in its node, and in each parent whose child became empty or stopped being empty. */
    private void update(long number, LongBinaryOperator changeBit) {
        for (int level = 1; level <= ROOT; level++) {
            StateCellKey.BitmapNode node = new StateCellKey.BitmapNode(level, number >> (BITS * level));
            long bit = 1L << ((number >> (BITS * (level - 1))) % Long.SIZE);
            long before = cells.number(node);
            long after = changeBit.applyAsLong(before, bit);
            cells.setNumber(node, after);
            if (before != 0 && after != 0) {
                return;
            }
        }
    }

    private long descend(LongToIntFunction choosePart) {
        long index = 0;
        for (int level = ROOT; level > 0; level--) {
            long parts = cells.number(new StateCellKey.BitmapNode(level, index));
            if (parts == 0) {
                return -1;
            }
            index = index << BITS | choosePart.applyAsInt(parts);
        }
        return index;
    }

    private void visit(int level, long index, long least, LongConsumer action) {
        if ((index + 1) << (BITS * level) <= least) {
            return;
        }
        if (level == 0) {
            action.accept(index);
            return;
        }
        for (long parts = cells.number(new StateCellKey.BitmapNode(level, index));
                parts != 0;
                parts ^= Long.highestOneBit(parts)) {
            visit(level - 1, index << BITS | highestBit(parts), least, action);
        }
    }
}
