package dev.openrec.recall.live;

import java.util.HashSet;
import java.util.Set;

/**
 * Which users' lists a pass over the active users must recompute: everyone's, or those that depend on certain items.
 * Every pass also removes expired lists, even with an empty scope.
 */
final class RecommendationRefreshScope {
    private static final int MAX_ITEMS = 10_000;

    private final Set<String> items = new HashSet<>();
    private boolean everyone;

    void addEveryone() {
        everyone = true;
        items.clear();
    }

    /** Adds the lists that change because this item was deleted or restored. */
    void addItem(String itemId) {
        if (items.size() == MAX_ITEMS) {
            addEveryone();
        } else if (!everyone) {
            items.add(itemId);
        }
    }

    boolean isEmpty() {
        return !everyone && items.isEmpty();
    }

    boolean isForEveryone() {
        return everyone;
    }

    boolean containsItem(String itemId) {
        return items.contains(itemId);
    }
}
