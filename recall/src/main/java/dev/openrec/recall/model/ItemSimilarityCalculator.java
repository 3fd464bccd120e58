package dev.openrec.recall.model;

import dev.openrec.core.bytes.ByteReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * Works out one item's neighbours after another, from the baskets that hold it. Its memory depends on the number of
 * items, and not on that of baskets or pairs. It is for one thread.
 */
public final class ItemSimilarityCalculator {
    private final SceneItemIndex index;
    private final ItemWeightTotals totals;
    private final RecallBuildRules rules;
    private final double[] levels;

    /** These two are all zeros between items. */
    private final long[] products;

    private final int[] users;
    private final int[] cooccurring;
    private int cooccurringCount;
    private final int[] basketNumbers;
    private final int[] basketLevels;

    public ItemSimilarityCalculator(SceneItemIndex index, ItemWeightTotals totals, RecallBuildRules rules) {
        this.index = index;
        this.totals = totals;
        this.rules = rules;
        this.levels = rules.weights().levels();
        this.products = new long[index.size()];
        this.users = new int[index.size()];
        this.cooccurring = new int[index.size()];
        this.basketNumbers = new int[rules.maxItemsPerUser()];
        this.basketLevels = new int[rules.maxItemsPerUser()];
    }

    /** {@code baskets} are those {@linkplain UserItemBasket#sendToEachItem handed} to the item, in order of its numbers. */
    public List<SimilarItems> similarTo(String item, Iterator<byte[]> baskets) {
        List<SimilarItems> byScene = new ArrayList<>();
        int own = -1;
        while (baskets.hasNext()) {
            int size = unpack(baskets.next());
            int place = Arrays.binarySearch(basketNumbers, 0, size, own);
            if (place < 0) {
                finish(own, byScene);
                own = index.numberOf(index.scene(basketNumbers[0]), item);
                place = Arrays.binarySearch(basketNumbers, 0, size, own);
            }
            add(size, basketLevels[place]);
        }
        finish(own, byScene);
        return byScene;
    }

    private int unpack(byte[] basket) {
        ByteReader in = new ByteReader(basket);
        int size = (int) in.number();
        for (int i = 0, number = 0; i < size; i++) {
            long pick = in.number();
            number += (int) (pick / levels.length);
            basketNumbers[i] = number;
            basketLevels[i] = (int) (pick % levels.length);
        }
        return size;
    }

    private void add(int size, int ownLevel) {
        long[] byLevel = new long[levels.length];
        Arrays.setAll(byLevel, level -> UserItemBasket.product(size, levels, ownLevel, level));
        for (int i = 0; i < size; i++) {
            int other = basketNumbers[i];
            products[other] += byLevel[basketLevels[i]];
            if (users[other]++ == 0) {
                cooccurring[cooccurringCount++] = other;
            }
        }
    }

    private void finish(int own, List<SimilarItems> byScene) {
        if (cooccurringCount == 0) {
            return;
        }
        ScoredItem.TopK best = new ScoredItem.TopK(rules.neighbours());
        while (cooccurringCount > 0) {
            int other = cooccurring[--cooccurringCount];
            if (other != own) {
                double cosine = products[other] / (totals.normOf(own) * totals.normOf(other));
                best.offer(index.item(other), cosine * users[other] / (users[other] + rules.shrinkage()));
            }
            products[other] = 0;
            users[other] = 0;
        }
        byScene.add(new SimilarItems(index.item(own), index.scene(own), best.toList()));
    }
}
