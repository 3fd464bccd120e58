package dev.openrec.core.serving;

import dev.openrec.core.message.Mutation;
import java.io.Serializable;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rule for a scene's {@code new:} set, which holds the scene's newest live items, scored by {@code pubTime}. Among
 * equal scores, the id that is greater in UTF-8 bytes counts as newer, as in Redis's own order.
 *
 * @param maxItems 0 or less for no limit
 */
public record NewItemsRule(int maxItems) implements Serializable {
    public static final int DEFAULT_MAX_ITEMS = 10_000;

    /** Where an item stands in relation to one scene's set. */
    public enum Placement {
        IN_SET,
        /** The item is in the scene, but too many items are newer. */
        BEYOND_LIMIT,
        /** The item has been deleted, or has moved to another scene. */
        LEFT_SCENE
    }

    /** Returns the scene whose set should hold the item, or null if the item is deleted or has no scene. */
    public static @Nullable String sceneOf(Mutation.OfProfile winner) {
        return winner.version().deleted() ? null : winner.scene();
    }

    /** Whether two mutations of one item would give it the same place among a scene's items. */
    public static boolean haveSameRank(Mutation.OfProfile first, Mutation.OfProfile second) {
        return Objects.equals(sceneOf(first), sceneOf(second)) && first.pubTime() == second.pubTime();
    }

    /**
     * Returns the first rank at which an item may be missing after {@code departures} items left a correct set. Each
     * departure frees at most one place, at the end.
     */
    public long firstRankAfter(long departures) {
        return maxItems - departures;
    }

    /** {@code rank} is the number of the scene's live items that are newer than this one. */
    public Placement placementOf(Mutation.OfProfile winner, String scene, long rank) {
        if (!scene.equals(sceneOf(winner))) {
            return Placement.LEFT_SCENE;
        }
        return hasRoomAfter(rank) ? Placement.IN_SET : Placement.BEYOND_LIMIT;
    }

    /** Passes each item that belongs in the set to the action, skipping the {@code firstRank} newest. */
    public <T> void forEachInSet(Iterator<T> newestFirst, long firstRank, Consumer<T> action) {
        for (long rank = 0; hasRoomAfter(rank) && newestFirst.hasNext(); rank++) {
            T item = newestFirst.next();
            if (rank >= firstRank) {
                action.accept(item);
            }
        }
    }

    public boolean isLimited() {
        return maxItems > 0;
    }

    public boolean hasRoomAfter(long newerItems) {
        return !isLimited() || newerItems < maxItems;
    }
}
