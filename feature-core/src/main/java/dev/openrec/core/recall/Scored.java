package dev.openrec.core.recall;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** An item and how good it is. */
public record Scored(String item, double score) implements Serializable {
    /** Equal scores are in order of id. */
    public static final Comparator<Scored> BEST_FIRST =
            Comparator.comparingDouble(Scored::score).reversed().thenComparing(Scored::item);

    private static final double MILLIONTHS = 1e6;

    /** To six decimals, and never down to 0. */
    static double rounded(double score) {
        return Math.max(1, Math.rint(score * MILLIONTHS)) / MILLIONTHS;
    }

    /** Keeps the best of those that it is offered. */
    static final class Best {
        private final PriorityQueue<Scored> worstFirst = new PriorityQueue<>(BEST_FIRST.reversed());
        private final int room;

        Best(int room) {
            this.room = room;
        }

        void offer(String item, double score) {
            double kept = rounded(score);
            if (worstFirst.size() < room || kept >= worstFirst.element().score) {
                worstFirst.add(new Scored(item, kept));
                if (worstFirst.size() > room) {
                    worstFirst.remove();
                }
            }
        }

        List<Scored> toList() {
            return worstFirst.stream().sorted(BEST_FIRST).toList();
        }
    }
}
