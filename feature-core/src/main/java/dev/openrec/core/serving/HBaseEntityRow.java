package dev.openrec.core.serving;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EventParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Strings;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The HBase row of one user, item or event.
 *
 * @param json the entity's original bytes; null if the row must be deleted
 */
public record HBaseEntityRow(EntityType type, String key, byte @Nullable [] json) {
    /** Returns the row that results from an identity's winning mutation. */
    public static HBaseEntityRow of(Message winner) {
        Mutation mutation = winner.mutation();
        return new HBaseEntityRow(
                mutation.type(), keyOf(winner), mutation.version().deleted() ? null : winner.entityBytes());
    }

    public static HBaseEntityRow removed(EntityType type, String key) {
        return new HBaseEntityRow(type, key, null);
    }

    /**
     * Returns the row key. For an event without an id, the key contains the time as the message wrote it, so one
     * identity can have several row keys.
     */
    public static String keyOf(Message message) {
        if (message.mutation().type() != EntityType.EVENT) {
            return message.mutation().identity();
        }
        String eventId = Strings.unlessBlank(message.field("eventId"));
        return eventId != null
                ? eventId
                : Stream.of("time", "userId", "itemId", "scene", "type", "traceId")
                        .map(name -> requireNonNullElse(message.field(name), ""))
                        .collect(Collectors.joining("#"));
    }

    /** Whether every mutation of this identity has the same row key. */
    public static boolean hasOneKey(Mutation mutation) {
        return mutation.type() != EntityType.EVENT || mutation.identity().startsWith(EventParser.BY_ID);
    }
}
