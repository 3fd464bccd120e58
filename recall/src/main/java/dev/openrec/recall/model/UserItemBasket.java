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
 * The items that one user has shown interest in within one scene, each with its highest weight and its newest time.
 * Only the newest items are kept, which bounds the number of item pairs that one user adds.
 *
 * @param levels the distinct weights, in ascending order
 * @param entries sorted by item number
 * @param capped whether older items were left out
 */
public record UserItemBasket(double[] levels, List<Entry> entries, boolean capped) {
    /** The fixed-point scale. Sums are integers, so the order of addition cannot change a result. */
    static final double UNITS = 0x1p32;

    /** One item of the basket. {@code level} is the index of its weight in {@link #levels}. */
    record Entry(int number, int level, long time) {}

    /** Every action must have a weight above 0. Actions within one second may come in any order. */
    public static UserItemBasket of(
            Iterator<RecallUserEvent> newestFirst, SceneItemOrdinals index, RecallBuildSettings rules) {
        double[] levels = rules.weights().levels();
        NavigableSet<RecallUserEvent> newestOfEach = new TreeSet<>(RecallUserEvent.NEWEST_FIRST);
        Map<String, Double> weights = new HashMap<>();
        boolean capped = false;
        while (newestFirst.hasNext()) {
            RecallUserEvent action = newestFirst.next();
            if (!weights.containsKey(action.item())) {
                newestOfEach.add(action);
            }
            weights.merge(action.item(), rules.weights().weightOf(action), Math::max);
            if (weights.size() > rules.maxItemsPerUser()) {
                weights.remove(requireNonNull(newestOfEach.pollLast()).item());
                capped = true;
            }
        }
        List<Entry> entries = newestOfEach.stream()
                .map(action -> new Entry(
                        index.numberOf(action.scene(), action.item()),
                        Arrays.binarySearch(levels, requireNonNull(weights.get(action.item()))),
                        action.time()))
                .sorted(Comparator.comparingInt(Entry::number))
                .toList();
        return new UserItemBasket(levels, entries, capped);
    }

    /**
     * What one basket adds to the dot product of two of its items, given their weight levels. A larger basket adds less
     * to each pair. Weights are divided by the greatest weight, which does not change a cosine.
     */
    static long product(int items, double[] levels, int first, int second) {
        double damping = 1 / Math.sqrt(items);
        double greatest = levels[levels.length - 1];
        return Math.round(UNITS * damping * (levels[first] * levels[second]) / (greatest * greatest));
    }

    /**
     * Packs the basket for {@link ItemSimilarityCalculator}, and passes it on with the number of each of its items. A
     * basket of one item has no pairs, and sends nothing.
     */
    public void sendToEachItem(ObjIntConsumer<byte[]> send) {
        if (entries.size() > 1) {
            ByteWriter out = new ByteWriter(3 * entries.size()).number(entries.size());
            long last = 0;
            for (Entry entry : entries) {
                out.number((entry.number() - last) * levels.length + entry.level());
                last = entry.number();
            }
            byte[] packed = out.toBytes();
            entries.forEach(entry -> send.accept(packed, entry.number()));
        }
    }

    double weightOf(Entry entry) {
        return levels[entry.level()];
    }

    long squareOf(Entry entry) {
        return product(entries.size(), levels, entry.level(), entry.level());
    }
}
