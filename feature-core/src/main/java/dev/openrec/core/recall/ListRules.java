package dev.openrec.core.recall;

import java.io.Serializable;
import java.time.Duration;
import java.util.Set;

/**
 * How a user's lists are made.
 *
 * @param excluding the types of action after which an item is not recommended to its user again
 * @param window how far recent actions reach back from the user's latest
 * @param expiry how long the lists outlast that action
 */
public record ListRules(ActionWeights weights, Set<String> excluding, Duration window, Duration expiry, int size)
        implements Serializable {
    public static final ListRules DEFAULT = new ListRules(
            ActionWeights.DEFAULT, Set.of("buy", "rate"), Duration.ofMinutes(10), Duration.ofMinutes(30), 20);

    public ListRules withWindow(Duration other) {
        return new ListRules(weights, excluding, other, expiry, size);
    }

    public ListRules withSize(int other) {
        return new ListRules(weights, excluding, window, expiry, other);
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
    public Duration memory() {
        return window.plus(expiry);
    }
}
