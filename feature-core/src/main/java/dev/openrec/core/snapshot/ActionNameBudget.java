package dev.openrec.core.snapshot;

import dev.openrec.core.feature.TalliesByAction;
import java.util.Collection;

/**
 * Bounds a snapshot's buckets, whatever types its entity is sent. They list every action while the names of all the
 * entity's counted actions fit this budget, and otherwise only the actions that its features read.
 */
public final class ActionNameBudget {
    private static final int MAX_BYTES = 2048;
    private static final int BYTES_BESIDE_NAME = 16;

    /** This many actions never fit. */
    public static final int TOO_MANY = MAX_BYTES / BYTES_BESIDE_NAME;

    private ActionNameBudget() {}

    /** Whether the tallies' actions fit, together with some others. */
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

    /** The empty name is free, since engines also sum under it the actions that they do not tell apart. */
    private static int bytesOf(String action) {
        return action.isEmpty() ? 0 : JsonByteWriter.escaped(action).length + BYTES_BESIDE_NAME;
    }
}
