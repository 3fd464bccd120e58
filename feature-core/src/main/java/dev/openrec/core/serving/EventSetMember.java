package dev.openrec.core.serving;

import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member of a user's event set. It is there while any live event supports it, scored with the greatest such time.
 *
 * @param score epoch seconds; null if the member is only named, by a tombstone or a loser, and so is to be removed
 */
public record EventSetMember(
        String userId, String key, String member, @Nullable Long score) {
    /** The members that a live event supports. */
    public static List<EventSetMember> supportedBy(Event event) {
        return of(event, event.time());
    }

    /** The members that an event names without supporting them. */
    public static List<EventSetMember> namedBy(Event event) {
        return of(event, null);
    }

    /** Quicker than {@link RedisKeys.EventSetKey#isShared}, and true wherever that is. */
    public static boolean mayBeInSharedSet(Event event) {
        return hasBrace(event.userId()) || hasBrace(event.scene()) || hasBrace(event.action());
    }

    /** Joins what two events say about the same member. */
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
