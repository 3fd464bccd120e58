package dev.openrec.recall.model;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.DislikeParser;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;

/**
 * How much interest each type of action shows. A weight of 0 means none, and a dislike always weighs 0.
 *
 * @param byType the weights by action type, including an entry for {@link #OTHER_ACTIONS}
 */
public record ActionWeights(Map<String, Double> byType) implements Serializable {
    public static final String OTHER_ACTIONS = "*";

    /** Weights between the minimum and the maximum keep the fixed-point sums of a build precise. */
    public static final double MIN_WEIGHT = 0.1;

    public static final double MAX_WEIGHT = 100;

    /** An expose weighs 0: it records what the recommender showed, so counting it would create a feedback loop. */
    public static final ActionWeights DEFAULT =
            new ActionWeights(Map.of("expose", 0.0, "click", 1.0, "collect", 3.0, "buy", 5.0, OTHER_ACTIONS, 1.0));

    /** Returns a copy in which {@code changes} override the existing weights. */
    public ActionWeights with(Map<String, Double> changes) {
        Map<String, Double> all = new TreeMap<>(byType);
        all.putAll(changes);
        return new ActionWeights(all);
    }

    public double weightOf(RecallUserEvent action) {
        Double named = byType.get(action.type());
        return action.type().equals(DislikeParser.ACTION)
                ? 0
                : named != null ? named : requireNonNull(byType.get(OTHER_ACTIONS));
    }

    public boolean showsInterest(RecallUserEvent action) {
        return weightOf(action) > 0;
    }

    /** The distinct weights, in ascending order. */
    double[] levels() {
        return byType.values().stream()
                .mapToDouble(weight -> weight)
                .distinct()
                .sorted()
                .toArray();
    }
}
