package dev.openrec.recall.model;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** An item id with its score; a higher score is better. */
public record ScoredItem(String item, double score) implements Serializable {
    /** Ties are broken by item id. */
    public static final Comparator<ScoredItem> BEST_FIRST =
            Comparator.comparingDouble(ScoredItem::score).reversed().thenComparing(ScoredItem::item);

    private static final double MILLIONTHS = 1e6;

    /** Rounds to six decimals, but never down to 0. */
    static double rounded(double score) {
        return Math.max(1, Math.rint(score * MILLIONTHS)) / MILLIONTHS;
    }

    /** Keeps the highest-scoring items among those offered. */
    static final class TopK {
        private final PriorityQueue<ScoredItem> worstFirst = new PriorityQueue<>(BEST_FIRST.reversed());
        private final int capacity;

        TopK(int capacity) {
            this.capacity = capacity;
        }

        void offer(String item, double score) {
            double kept = rounded(score);
            if (worstFirst.size() < capacity || kept >= worstFirst.element().score) {
                worstFirst.add(new ScoredItem(item, kept));
                if (worstFirst.size() > capacity) {
                    worstFirst.remove();
                }
            }
        }

        List<ScoredItem> toList() {
            return worstFirst.stream().sorted(BEST_FIRST).toList();
        }
    }
}
