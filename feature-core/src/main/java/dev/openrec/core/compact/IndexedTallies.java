package dev.openrec.core.compact;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.TalliesByAction;
import java.math.BigDecimal;
import java.util.Arrays;

/** A mutable sum of tallies by the index of their action in a {@link CompactLayout}, and the encoding of one. */
final class IndexedTallies {
    private final CompactLayout layout;
    private final long[] counts;
    private final BigDecimal[] valueSums;
    private final long[] priceCounts;
    private final BigDecimal[] priceSums;

    IndexedTallies(CompactLayout layout) {
        this.layout = layout;
        int actions = layout.actions.size();
        counts = new long[actions];
        valueSums = new BigDecimal[actions];
        priceCounts = new long[actions];
        priceSums = new BigDecimal[actions];
        clear();
    }

    /** Several actions may have the same index. The sums of squares are left out, since no window reads them. */
    static void write(TalliesByAction tallies, CompactLayout layout, ByteWriter out) {
        out.number(tallies.size());
        for (int i = 0; i < tallies.size(); i++) {
            EventCountAndSums tally = tallies.tallyAt(i);
            out.number(layout.indexOfAction(tallies.actionAt(i)))
                    .number(tally.count())
                    .decimal(tally.valueSum());
            if (layout.hasPrices) {
                out.number(tally.priceCount()).decimal(tally.priceSum());
            }
        }
    }

    /** Reads encoded tallies, and adds them if {@code sign} is 1 or subtracts them if it is -1. */
    void add(ByteReader in, int sign) {
        for (long left = in.number(); left > 0; left--) {
            int action = (int) in.number();
            counts[action] += sign * in.number();
            valueSums[action] = sum(valueSums[action], sign, in.decimal());
            if (layout.hasPrices) {
                priceCounts[action] += sign * in.number();
                priceSums[action] = sum(priceSums[action], sign, in.decimal());
            }
        }
    }

    /** Returns the sum, and starts again from zero. */
    TalliesByAction take() {
        TalliesByAction tallies = new TalliesByAction();
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] != 0) {
                tallies.add(
                        layout.actions.get(i),
                        new EventCountAndSums(counts[i], valueSums[i], priceCounts[i], priceSums[i], BigDecimal.ZERO));
            }
        }
        clear();
        return tallies;
    }

    private void clear() {
        Arrays.fill(counts, 0);
        Arrays.fill(valueSums, BigDecimal.ZERO);
        Arrays.fill(priceCounts, 0);
        Arrays.fill(priceSums, BigDecimal.ZERO);
    }

    private static BigDecimal sum(BigDecimal before, int sign, BigDecimal change) {
        return sign > 0 ? before.add(change) : before.subtract(change);
    }
}
