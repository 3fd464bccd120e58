package dev.openrec.core.recall;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A user's actions within the window. The window ends at the latest of them rather than at the clock, so that lists depend
 * on the events alone, and come out the same whenever they are made.
 *
 * @param truncated whether the window has more than {@link #MOST_ACTIONS}
 */
public record Recent(List<UserAction> newestFirst, boolean truncated) {
    /** Bounds what a robot costs. */
    public static final int MOST_ACTIONS = 2000;

    public static final Recent NOTHING = new Recent(List.of(), false);

    /** Of actions up to {@link ListRules#latestToCount}; {@link #NOTHING} once they have expired. It reads no further than it needs. */
    public static Recent at(long now, Iterator<UserAction> newestFirst, ListRules rules) {
        UserAction latest = newestFirst.hasNext() ? newestFirst.next() : null;
        if (latest == null || rules.expiresAt(latest.time()) <= now) {
            return NOTHING;
        }
        List<UserAction> within = new ArrayList<>(List.of(latest));
        while (newestFirst.hasNext()) {
            UserAction action = newestFirst.next();
            if (latest.time() - action.time() > rules.window().toSeconds()) {
                break;
            } else if (within.size() == MOST_ACTIONS) {
                return new Recent(within, true);
            }
            within.add(action);
        }
        return new Recent(within, false);
    }

    public boolean isEmpty() {
        return newestFirst.isEmpty();
    }

    long latestTime() {
        return newestFirst.get(0).time();
    }
}
