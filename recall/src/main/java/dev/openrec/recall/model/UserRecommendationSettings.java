package dev.openrec.recall.model;

import java.io.Serializable;
import java.time.Duration;
import java.util.Set;

/**
 * The settings for computing a user's recommendation lists.
 *
 * @param excludingActions the action types after which an item is never recommended to that user again
 * @param window how far back from the user's latest action other actions still count
 * @param expiry how long the lists are kept after the user's latest action
 * @param size how many items a list has
 */
public record UserRecommendationSettings(
        ActionWeights weights, Set<String> excludingActions, Duration window, Duration expiry, int size)
        implements Serializable {
    public static final UserRecommendationSettings DEFAULT = new UserRecommendationSettings(
            ActionWeights.DEFAULT, Set.of("buy", "rate"), Duration.ofMinutes(10), Duration.ofMinutes(30), 20);

    public UserRecommendationSettings withWindow(Duration other) {
        return new UserRecommendationSettings(weights, excludingActions, other, expiry, size);
    }

    public UserRecommendationSettings withSize(int other) {
        return new UserRecommendationSettings(weights, excludingActions, window, expiry, other);
    }

    /** The epoch second at which the lists expire, given the time of the user's latest action. */
    public long expiresAt(long latestAction) {
        return latestAction + expiry.toSeconds();
    }

    /** Actions dated after this second do not count yet: they would move the window past the user's current actions. */
    public long latestToCount(long now) {
        return now + window.toSeconds() / 2;
    }

    /** How long an action must be kept. An older one cannot be part of any unexpired list. */
    public Duration retention() {
        return window.plus(expiry);
    }
}
