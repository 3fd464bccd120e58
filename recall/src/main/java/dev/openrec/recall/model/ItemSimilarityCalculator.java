package dev.openrec.recall.model;

import dev.openrec.core.bytes.ByteReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * Computes each item's most similar items, by cosine, from the baskets that contain the item. Memory grows with the
 * number of items, not with the number of baskets or pairs. This class is not thread-safe.
 */
public final class ItemSimilarityCalculator {
    private final SceneItemOrdinals index;
    private final ItemNormsAndHotScores totals;
    private final RecallBuildSettings rules;
    private final double[] levels;

    /** {@code products} and {@code users} are indexed by the other item's number, and are reset after each item. */
    private final long[] products;

    private final int[] users;
    private final int[] cooccurring;
    private int cooccurringCount;
    private final int[] basketNumbers;
    private final int[] basketLevels;

    public ItemSimilarityCalculator(SceneItemOrdinals index, ItemNormsAndHotScores totals, RecallBuildSettings rules) {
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

    /** {@code baskets} are those {@linkplain UserItemBasket#sendToEachItem sent} to the item, grouped by scene. */
    public List<SimilarItems> similarTo(String item, Iterator<byte[]> baskets) {
        List<SimilarItems> byScene = new ArrayList<>();
        int own = -1;
        while (baskets.hasNext()) {
            int size = unpack(baskets.next());
            int position = Arrays.binarySearch(basketNumbers, 0, size, own);
            if (position < 0) {
                finish(own, byScene);
                own = index.numberOf(index.scene(basketNumbers[0]), item);
                position = Arrays.binarySearch(basketNumbers, 0, size, own);
            }
            add(size, basketLevels[position]);
        }
        finish(own, byScene);
        return byScene;
    }

    private int unpack(byte[] basket) {
        ByteReader in = new ByteReader(basket);
        int size = (int) in.number();
        for (int i = 0, number = 0; i < size; i++) {
            long entry = in.number();
            number += (int) (entry / levels.length);
            basketNumbers[i] = number;
            basketLevels[i] = (int) (entry % levels.length);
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
        for (int i = 0; i < cooccurringCount; i++) {
            int other = cooccurring[i];
            if (other != own) {
                double cosine = products[other] / (totals.normOf(own) * totals.normOf(other));
                best.offer(index.item(other), cosine * users[other] / (users[other] + rules.shrinkage()));
            }
            products[other] = 0;
            users[other] = 0;
        }
        cooccurringCount = 0;
        byScene.add(new SimilarItems(index.item(own), index.scene(own), best.toList()));
    }
}
