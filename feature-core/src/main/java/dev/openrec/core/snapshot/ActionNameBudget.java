package dev.openrec.core.snapshot;

import dev.openrec.core.feature.TalliesByAction;
import java.util.Collection;

/**
 * Limits the size of a snapshot's time buckets when an entity has very many distinct actions. While all of the entity's
 * action names fit in this budget, buckets list every action. Beyond it, they list only the actions that features
 * filter on.
 */
public final class ActionNameBudget {
    private static final int MAX_BYTES = 2048;
    private static final int BYTES_BESIDE_NAME = 16;

    /** A number of actions that exceeds the budget, however short their names are. */
    public static final int TOO_MANY = MAX_BYTES / BYTES_BESIDE_NAME;

    private ActionNameBudget() {}

    /** Whether the actions in {@code tallies} and {@code others} together fit in the budget. */
    public static boolean fits(TalliesByAction tallies, Collection<String> others) {
        long bytes = 0;
        for (int i = 0; i < tallies.size(); i++) {
            bytes += bytesOf(tallies.actionAt(i));
        }
        for (String action : others) {
            bytes += bytesOf(action);
        }
        return bytes <= MAX_BYTES;
    }

    /** The empty action costs nothing, because engines also use it for the sum of the actions that they do not list. */
    private static int bytesOf(String action) {
        return action.isEmpty() ? 0 : JsonByteWriter.escaped(action).length + BYTES_BESIDE_NAME;
    }
}
