package dev.openrec.recall.live;

import java.util.HashSet;
import java.util.Set;

/** One pass over the active users, or the reasons that have gathered for the next. Any takes expired lists away. */
final class RecommendationRefreshScope {
    private static final int MAX_ITEMS = 10_000;

    private final Set<String> items = new HashSet<>();
    private boolean everyone;

    void addEveryone() {
        everyone = true;
        items.clear();
    }

    /** For the lists that the item's deletion or return changes. */
    void addItem(String itemId) {
        if (items.size() == MAX_ITEMS) {
            addEveryone();
        } else if (!everyone) {
            items.add(itemId);
        }
    }

    /** Whether lists that have not expired must be made again. */
    boolean hasReason() {
        return everyone || !items.isEmpty();
    }

    boolean isForEveryone() {
        return everyone;
    }

    boolean containsItem(String itemId) {
        return items.contains(itemId);
    }
}
