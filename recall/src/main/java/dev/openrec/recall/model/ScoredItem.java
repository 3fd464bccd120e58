package dev.openrec.recall.model;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** An item and how good it is. */
public record ScoredItem(String item, double score) implements Serializable {
    /** Equal scores are in order of id. */
    public static final Comparator<ScoredItem> BEST_FIRST =
            Comparator.comparingDouble(ScoredItem::score).reversed().thenComparing(ScoredItem::item);

    private static final double MILLIONTHS = 1e6;

    /** To six decimals, and never down to 0. */
    static double rounded(double score) {
        return Math.max(1, Math.rint(score * MILLIONTHS)) / MILLIONTHS;
    }

    /** Keeps the best of those that it is offered. */
    static final class TopK {
        private final PriorityQueue<ScoredItem> worstFirst = new PriorityQueue<>(BEST_FIRST.reversed());
        private final int capacity;

        TopK(int room) {
            this.capacity = room;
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
