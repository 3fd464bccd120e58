package dev.openrec.recall.model;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A user's actions within the window. The window ends at the user's latest action, not at the clock, so a list depends
 * only on the events and is the same whenever it is computed.
 *
 * @param truncated whether the window has more than {@link #MAX_ACTIONS} actions
 */
public record RecentActions(List<RecallUserEvent> newestFirst, boolean truncated) {
    /** Limits the work that a bot can cause. */
    public static final int MAX_ACTIONS = 2000;

    public static final RecentActions NONE = new RecentActions(List.of(), /* truncated= */ false);

    /**
     * Returns the user's latest action and the actions in the window before it, reading no further than needed. Returns
     * {@link #NONE} if there is no action, or if the latest is so old that the user's recommendations have expired. The
     * caller must leave out future actions, which are those after {@link UserRecommendationSettings#latestToCount}.
     */
    public static RecentActions at(long now, Iterator<RecallUserEvent> newestFirst, UserRecommendationSettings rules) {
        RecallUserEvent latest = newestFirst.hasNext() ? newestFirst.next() : null;
        if (latest == null || rules.expiresAt(latest.time()) <= now) {
            return NONE;
        }
        List<RecallUserEvent> within = new ArrayList<>(List.of(latest));
        while (newestFirst.hasNext()) {
            RecallUserEvent action = newestFirst.next();
            if (latest.time() - action.time() > rules.window().toSeconds()) {
                break;
            } else if (within.size() == MAX_ACTIONS) {
                return new RecentActions(within, /* truncated= */ true);
            }
            within.add(action);
        }
        return new RecentActions(within, /* truncated= */ false);
    }

    public boolean isEmpty() {
        return newestFirst.isEmpty();
    }

    long latestTime() {
        return newestFirst.get(0).time();
    }
}
