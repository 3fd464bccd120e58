package dev.openrec.core.message;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of an event that features and serving rules use.
 *
 * @param userId null only in a tombstone
 * @param itemId null only in a tombstone
 * @param action the message's {@code type}
 * @param time epoch seconds
 * @param disliked what a dislike rules out, such as {@code tag:gore}; empty for other actions
 */
public record Event(
        @Nullable String userId,
        @Nullable String itemId,
        @Nullable String sessionId,
        @Nullable String scene,
        @Nullable String action,
        long time,
        BigDecimal value,
        @Nullable BigDecimal price,
        @Nullable String category,
        @Nullable String subcategory,
        List<String> disliked) {}
