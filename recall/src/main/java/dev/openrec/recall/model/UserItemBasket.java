package dev.openrec.recall.model;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ObjIntConsumer;

/**
 * The items that one user has shown interest in within one scene, each with its weightiest action and its newest time.
 * Only the newest items are kept, so a user's pairs are bounded however many events there are.
 */
public final class UserItemBasket {
    /** Sums are whole numbers of this fraction, so that their order changes no digit. */
    static final double UNITS = 0x1p32;

    private final double[] levels;

    /** In order of number. */
    private final List<Entry> entries;

    private final boolean capped;

    /** {@code level} is the place of its weight among {@link ActionWeights#levels}. */
    record Entry(int number, int level, long time) {}

    private UserItemBasket(double[] levels, List<Entry> picks, boolean capped) {
        this.levels = levels;
        this.entries = picks;
        this.capped = capped;
    }

    /** The actions all show interest. Those of one second may come in any order. */
    public static UserItemBasket of(Iterator<UserAction> newestFirst, SceneItemIndex index, RecallBuildRules rules) {
        double[] levels = rules.weights().levels();
        NavigableSet<UserAction> newestOfEach = new TreeSet<>(UserAction.NEWEST_FIRST);
        Map<String, Double> weights = new HashMap<>();
        boolean capped = false;
        while (newestFirst.hasNext()) {
            UserAction action = newestFirst.next();
            if (!weights.containsKey(action.item())) {
                newestOfEach.add(action);
            }
            weights.merge(action.item(), rules.weights().weightOf(action), Math::max);
            if (weights.size() > rules.maxItemsPerUser()) {
                weights.remove(requireNonNull(newestOfEach.pollLast()).item());
                capped = true;
            }
        }
        List<Entry> picks = newestOfEach.stream()
                .map(action -> new Entry(
                        index.numberOf(action.scene(), action.item()),
                        Arrays.binarySearch(levels, requireNonNull(weights.get(action.item()))),
                        action.time()))
                .sorted(Comparator.comparingInt(Entry::number))
                .toList();
        return new UserItemBasket(levels, picks, capped);
    }

    /**
     * What a user of so many items adds to the product of two of them. The more items, the less each pair says. Weights
     * are taken as shares of the greatest, which leaves a cosine as it is.
     */
    static long product(int items, double[] levels, int first, int second) {
        double damping = 1 / Math.sqrt(items);
        double greatest = levels[levels.length - 1];
        return Math.round(UNITS * damping * (levels[first] * levels[second]) / (greatest * greatest));
    }

    /** Hands the basket, as {@link ItemSimilarityCalculator} reads it, to each of its items. A lone item has no pairs. */
    public void sendToEachItem(ObjIntConsumer<byte[]> toNumber) {
        if (entries.size() > 1) {
            ByteWriter out = new ByteWriter(3 * entries.size()).number(entries.size());
            long last = 0;
            for (Entry pick : entries) {
                out.number((pick.number() - last) * levels.length + pick.level());
                last = pick.number();
            }
            byte[] packed = out.toBytes();
            entries.forEach(pick -> toNumber.accept(packed, pick.number()));
        }
    }

    List<Entry> entries() {
        return entries;
    }

    double weightOf(Entry pick) {
        return levels[pick.level()];
    }

    long squareOf(Entry pick) {
        return product(entries.size(), levels, pick.level(), pick.level());
    }

    boolean isCapped() {
        return capped;
    }
}
