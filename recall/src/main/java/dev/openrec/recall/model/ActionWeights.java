package dev.openrec.recall.model;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.DislikeParser;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;

/**
 * How much interest each type of action shows. One of weight 0 shows none, and a dislike never does.
 *
 * @param byType has {@link #OTHER_ACTIONS} too
 */
public record ActionWeights(Map<String, Double> byType) implements Serializable {
    public static final String OTHER_ACTIONS = "*";

    /** Between these, the sums of a build keep their precision. */
    public static final double MIN_WEIGHT = 0.1;

    public static final double MAX_WEIGHT = 100;

    /** An expose tells what the recommender chose, and so would feed it its own output. */
    public static final ActionWeights DEFAULT =
            new ActionWeights(Map.of("expose", 0.0, "click", 1.0, "collect", 3.0, "buy", 5.0, OTHER_ACTIONS, 1.0));

    /** These in place of ours, and ours for the rest. */
    public ActionWeights with(Map<String, Double> changes) {
        Map<String, Double> all = new TreeMap<>(byType);
        all.putAll(changes);
        return new ActionWeights(all);
    }

    public double weightOf(UserAction action) {
        Double named = byType.get(action.type());
        return action.type().equals(DislikeParser.ACTION)
                ? 0
                : named != null ? named : requireNonNull(byType.get(OTHER_ACTIONS));
    }

    public boolean showsInterest(UserAction action) {
        return weightOf(action) > 0;
    }

    /** Each weight once, the least first. */
    double[] levels() {
        return byType.values().stream()
                .mapToDouble(weight -> weight)
                .distinct()
                .sorted()
                .toArray();
    }
}
