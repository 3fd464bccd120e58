package dev.openrec.recall.model;

import java.io.Serializable;
import java.time.Duration;
import java.util.Set;

/**
 * How a user's lists are made.
 *
 * @param excludingActions the types of action after which an item is not recommended to its user again
 * @param window how far recent actions reach back from the user's latest
 * @param expiry how long the lists outlast that action
 */
public record RecommendationRules(
        ActionWeights weights, Set<String> excludingActions, Duration window, Duration expiry, int size)
        implements Serializable {
    public static final RecommendationRules DEFAULT = new RecommendationRules(
            ActionWeights.DEFAULT, Set.of("buy", "rate"), Duration.ofMinutes(10), Duration.ofMinutes(30), 20);

    public RecommendationRules withWindow(Duration other) {
        return new RecommendationRules(weights, excludingActions, other, expiry, size);
    }

    public RecommendationRules withSize(int other) {
        return new RecommendationRules(weights, excludingActions, window, expiry, other);
    }

    /** The first epoch second without lists. */
    public long expiresAt(long latestAction) {
        return latestAction + expiry.toSeconds();
    }

    /** A later action has to wait, or it would push the window past the user's present ones. */
    public long latestToCount(long now) {
        return now + window.toSeconds() / 2;
    }

    /** An action that is older than this can be in no list that has yet to expire. */
    public Duration retention() {
        return window.plus(expiry);
    }
}
