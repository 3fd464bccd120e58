package dev.openrec.core.recall;

import dev.openrec.core.message.EpochTime;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What all baskets add up to for each numbered item. Totals of different baskets can be joined in any order. */
public final class ItemTotals implements Serializable {
    private static final long serialVersionUID = 1;

    /** Interest that is this old counts half towards being hot, and a third at twice the age. */
    private static final double COOLING_SECONDS = 7 * EpochTime.SECONDS_PER_DAY;

    private static final double HEAT_UNITS = 0x1p24;

    private final long[] squares;
    private final long[] heat;
    private final long newestTime;
    private long baskets;
    private long cappedBaskets;

    /** Ages are counted back from {@code newestTime}, so that an old log has hot items too. */
    public ItemTotals(ItemIndex index, long newestTime) {
        this.squares = new long[index.size()];
        this.heat = new long[index.size()];
        this.newestTime = newestTime;
    }

    public void add(Basket basket) {
        for (Basket.Pick pick : basket.picks()) {
            squares[pick.number()] += basket.squareOf(pick);
            heat[pick.number()] +=
                    Math.round(HEAT_UNITS * basket.weightOf(pick) / (1 + (newestTime - pick.time()) / COOLING_SECONDS));
        }
        baskets++;
        cappedBaskets += basket.isCapped() ? 1 : 0;
    }

    public ItemTotals addAll(ItemTotals other) {
        Arrays.setAll(squares, number -> squares[number] + other.squares[number]);
        Arrays.setAll(heat, number -> heat[number] + other.heat[number]);
        baskets += other.baskets;
        cappedBaskets += other.cappedBaskets;
        return this;
    }

    public long baskets() {
        return baskets;
    }

    public long cappedBaskets() {
        return cappedBaskets;
    }

    /** By scene, the hottest first. */
    public Map<String, List<Scored>> hot(ItemIndex index, BuildRules rules) {
        Map<String, Scored.Best> best = new HashMap<>();
        for (int number = 0; number < heat.length; number++) {
            if (squares[number] > 0) {
                best.computeIfAbsent(index.scene(number), scene -> new Scored.Best(rules.hotItems()))
                        .offer(index.item(number), heat[number] / HEAT_UNITS);
            }
        }
        Map<String, List<Scored>> hot = new TreeMap<>();
        best.forEach((scene, items) -> hot.put(scene, items.toList()));
        return hot;
    }

    double lengthOf(int number) {
        return Math.sqrt((double) squares[number]);
    }
}
