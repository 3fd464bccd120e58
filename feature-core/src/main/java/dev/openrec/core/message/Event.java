package dev.openrec.core.message;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields of an event that features and serving rules use.
 *
 * @param userId null only in a tombstone
 * @param itemId null only in a tombstone
 * @param action the message's {@code type}
 * @param time epoch seconds
 * @param disliked the set members that a dislike names, such as {@code tag:gore}; empty for other actions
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
        List<String> disliked,
        CustomEventFields custom) {
    /** The approximate heap size of a string, not counting its characters. */
    private static final int STRING_OVERHEAD = 48;

    public Event withCustom(CustomEventFields projected) {
        return new Event(
                userId,
                itemId,
                sessionId,
                scene,
                action,
                time,
                value,
                price,
                category,
                subcategory,
                disliked,
                projected);
    }

    /** Estimates the heap bytes that the event's strings take. */
    public int textLength() {
        int length = lengthOf(userId)
                + lengthOf(itemId)
                + lengthOf(sessionId)
                + lengthOf(scene)
                + lengthOf(action)
                + lengthOf(category)
                + lengthOf(subcategory);
        for (String member : disliked) {
            length += lengthOf(member);
        }
        for (String projected : custom.values()) {
            length += lengthOf(projected);
        }
        return length;
    }

    private static int lengthOf(@Nullable String text) {
        return text == null ? 0 : STRING_OVERHEAD + text.length();
    }
}
