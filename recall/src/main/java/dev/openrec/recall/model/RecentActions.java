package dev.openrec.recall.model;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A user's actions within the window. The window ends at the latest of them rather than at the clock, so that lists depend
 * on the events alone, and come out the same whenever they are made.
 *
 * @param truncated whether the window has more than {@link #MAX_ACTIONS}
 */
public record RecentActions(List<UserAction> newestFirst, boolean truncated) {
    /** Bounds what a robot costs. */
    public static final int MAX_ACTIONS = 2000;

    public static final RecentActions NONE = new RecentActions(List.of(), false);

    /** Of actions up to {@link RecommendationRules#latestToCount}; {@link #NONE} once they have expired. It reads no further than it needs. */
    public static RecentActions at(long now, Iterator<UserAction> newestFirst, RecommendationRules rules) {
        UserAction latest = newestFirst.hasNext() ? newestFirst.next() : null;
        if (latest == null || rules.expiresAt(latest.time()) <= now) {
            return NONE;
        }
        List<UserAction> within = new ArrayList<>(List.of(latest));
        while (newestFirst.hasNext()) {
            UserAction action = newestFirst.next();
            if (latest.time() - action.time() > rules.window().toSeconds()) {
                break;
            } else if (within.size() == MAX_ACTIONS) {
                return new RecentActions(within, true);
            }
            within.add(action);
        }
        return new RecentActions(within, false);
    }

    public boolean isEmpty() {
        return newestFirst.isEmpty();
    }

    long latestTime() {
        return newestFirst.get(0).time();
    }
}
