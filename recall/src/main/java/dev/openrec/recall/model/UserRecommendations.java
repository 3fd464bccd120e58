package dev.openrec.recall.model;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the stores hold for one active user. Times are epoch seconds.
 *
 * @param build null before there is any
 * @param asOf the time of the user's latest action, where the window ends
 * @param recent each as {@code item:action}, the oldest first
 * @param items scene by scene, the best first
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

    /** {@code count} is of the recent actions that show interest in it. */
    public record Category(String name, int count) {}

    /** {@code via} is the recent item that adds most to the score. A hot item that fills up has none, and scores 0. */
    public record Entry(
            String scene,
            String item,
            double score,
            @Nullable String via) {}

    /** With only that scene's list. */
    public UserRecommendations forScene(String scene) {
        return with(
                List.of(scene),
                items.stream().filter(entry -> entry.scene().equals(scene)).toList());
    }

    /** With the lists of the same user's other scenes after ours. */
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
