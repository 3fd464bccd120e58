package dev.openrec.core.serving;

import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member of a user's event set in Redis. The member exists while at least one live event supports it, and its score
 * is the time of the latest such event.
 *
 * @param score epoch seconds; null if only tombstones or losing mutations name the member, so that it must be removed
 */
public record EventSetMember(
        String userId, String key, String member, @Nullable Long score) {
    /** The members that a live event supports. */
    public static List<EventSetMember> supportedBy(Event event) {
        return of(event, event.time());
    }

    /** Returns the members that an event names, without a score. */
    public static List<EventSetMember> namedBy(Event event) {
        return of(event, null);
    }

    /** A cheap pre-check that is true whenever the key {@linkplain RedisKeys.EventSetKey#isShared is shared}. */
    public static boolean mayBeInSharedSet(Event event) {
        return hasBrace(event.userId()) || hasBrace(event.scene()) || hasBrace(event.action());
    }

    /** Combines two values of the same member, keeping the greater score. */
    public EventSetMember merge(EventSetMember other) {
        return score == null || (other.score != null && other.score > score) ? other : this;
    }

    private static List<EventSetMember> of(Event event, @Nullable Long score) {
        String userId = event.userId();
        if (userId == null) {
            return List.of();
        }
        String key = RedisKeys.events(userId, event.scene(), event.action());
        if (DislikeParser.isDislike(event.action())) {
            return event.disliked().stream()
                    .map(member -> new EventSetMember(userId, key, member, score))
                    .toList();
        }
        return event.itemId() == null ? List.of() : List.of(new EventSetMember(userId, key, event.itemId(), score));
    }

    private static boolean hasBrace(@Nullable String part) {
        return part != null && part.indexOf('}') >= 0;
    }
}
