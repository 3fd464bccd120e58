package dev.openrec.recall.model;

import dev.openrec.core.message.EpochTime;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sums over all baskets for each item: its vector's squared norm and its hot score. Totals merge in any order. */
public final class ItemNormsAndHotScores implements Serializable {
    private static final long serialVersionUID = 1;

    /** An action of this age adds half its weight to the hot score; one of twice this age adds a third. */
    private static final double HALF_WEIGHT_AGE_SECONDS = 7 * EpochTime.SECONDS_PER_DAY;

    private static final double HOT_SCORE_UNITS = 0x1p24;

    private final long[] squares;
    private final long[] hotScores;
    private final long newestTime;
    private long baskets;
    private long cappedBaskets;

    /** Ages are measured from {@code newestTime}, not from the clock, so that an old data set also has hot items. */
    public ItemNormsAndHotScores(SceneItemOrdinals index, long newestTime) {
        this.squares = new long[index.size()];
        this.hotScores = new long[index.size()];
        this.newestTime = newestTime;
    }

    public void add(UserItemBasket basket) {
        for (UserItemBasket.Entry entry : basket.entries()) {
            squares[entry.number()] += basket.squareOf(entry);
            hotScores[entry.number()] += Math.round(HOT_SCORE_UNITS
                    * basket.weightOf(entry)
                    / (1 + (newestTime - entry.time()) / HALF_WEIGHT_AGE_SECONDS));
        }
        baskets++;
        cappedBaskets += basket.capped() ? 1 : 0;
    }

    public ItemNormsAndHotScores addAll(ItemNormsAndHotScores other) {
        Arrays.setAll(squares, number -> squares[number] + other.squares[number]);
        Arrays.setAll(hotScores, number -> hotScores[number] + other.hotScores[number]);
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

    /** Each scene's hot items, highest score first. */
    public Map<String, List<ScoredItem>> hot(SceneItemOrdinals index, RecallBuildSettings rules) {
        Map<String, ScoredItem.TopK> best = new HashMap<>();
        for (int number = 0; number < hotScores.length; number++) {
            if (squares[number] > 0) {
                best.computeIfAbsent(index.scene(number), scene -> new ScoredItem.TopK(rules.hotItems()))
                        .offer(index.item(number), hotScores[number] / HOT_SCORE_UNITS);
            }
        }
        Map<String, List<ScoredItem>> hot = new TreeMap<>();
        best.forEach((scene, items) -> hot.put(scene, items.toList()));
        return hot;
    }

    double normOf(int number) {
        return Math.sqrt((double) squares[number]);
    }
}
