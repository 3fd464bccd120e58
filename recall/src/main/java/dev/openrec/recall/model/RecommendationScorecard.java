package dev.openrec.recall.model;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/** Measures how well one recommender's lists predicted users' next actions. Scorecards merge in any order. */
public final class RecommendationScorecard implements Serializable {
    private static final long serialVersionUID = 1;

    private final long[] hitsAtRank;
    private final HashSet<String> shown = new HashSet<>();
    private long actions;
    private long categories;

    /**
     * The quality metrics, each between 0 and 1.
     *
     * @param hitRate the fraction of actions whose item was in the list
     * @param ndcg the mean of 1 / log2(1 + rank), with 0 for a miss
     * @param coverage the fraction of the known items that appeared in any list
     * @param diversity the mean number of distinct categories in a list, divided by the full list size
     */
    public record Metrics(double hitRate, double ndcg, double coverage, double diversity) {}

    RecommendationScorecard(int listSize) {
        hitsAtRank = new long[listSize];
    }

    /** Scores a list against {@code taken}: the items that the user acted on while this list was current. */
    void add(List<String> list, List<String> taken, SimilarAndHotItemLookup model) {
        shown.addAll(list);
        actions += taken.size();
        categories += taken.size()
                * list.stream()
                        .map(item -> model.categoryAndTags(item).category())
                        .filter(Objects::nonNull)
                        .distinct()
                        .count();
        taken.stream().mapToInt(list::indexOf).filter(rank -> rank >= 0).forEach(rank -> hitsAtRank[rank]++);
    }

    void addAll(RecommendationScorecard other) {
        Arrays.setAll(hitsAtRank, rank -> hitsAtRank[rank] + other.hitsAtRank[rank]);
        shown.addAll(other.shown);
        actions += other.actions;
        categories += other.categories;
    }

    public long actions() {
        return actions;
    }

    /** At least one action must have been scored. */
    public Metrics metrics(long knownItems) {
        double gain = 0;
        for (int rank = 0; rank < hitsAtRank.length; rank++) {
            gain += hitsAtRank[rank] * StrictMath.log(2) / StrictMath.log(rank + 2);
        }
        return new Metrics(
                (double) LongStream.of(hitsAtRank).sum() / actions,
                gain / actions,
                (double) shown.size() / knownItems,
                (double) categories / actions / hitsAtRank.length);
    }
}
