package dev.openrec.recall.model;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One active user's recommendations, as stored in Redis and HBase. Times are epoch seconds.
 *
 * @param build the id of the recall build that was used; null if there was none yet
 * @param asOf the time of the user's latest action, where the window ends
 * @param recent the recent actions as {@code item:action}, oldest first
 * @param items the recommended items, scene by scene, best first
 */
public record UserRecommendations(
        int format,
        String userId,
        @Nullable String build,
        long asOf,
        long expiresAt,
        long windowSeconds,
        boolean truncated,
        List<String> recent,
        Map<String, Integer> counts,
        List<Category> topCategories,
        List<String> scenes,
        List<Entry> items) {
    public static final int FORMAT = 1;

    /** {@code count} is the number of recent actions that show interest in the category. */
    public record Category(String name, int count) {}

    /** {@code via} is the recent item that adds most to the score. A hot item used as filler has none, and scores 0. */
    public record Entry(
            String scene,
            String item,
            double score,
            @Nullable String via) {}

    /** Returns a copy that has only this scene's list. */
    public UserRecommendations forScene(String scene) {
        return with(
                List.of(scene),
                items.stream().filter(entry -> entry.scene().equals(scene)).toList());
    }

    /** Appends the same user's lists for other scenes. */
    public UserRecommendations concat(UserRecommendations other) {
        return with(
                Stream.concat(scenes.stream(), other.scenes.stream()).toList(),
                Stream.concat(items.stream(), other.items.stream()).toList());
    }

    private UserRecommendations with(List<String> otherScenes, List<Entry> otherItems) {
        return new UserRecommendations(
                format,
                userId,
                build,
                asOf,
                expiresAt,
                windowSeconds,
                truncated,
                recent,
                counts,
                topCategories,
                otherScenes,
                otherItems);
    }
}
