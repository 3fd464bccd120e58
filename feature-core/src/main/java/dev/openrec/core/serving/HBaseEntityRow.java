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
 * What HBase holds for one user, item or event.
 *
 * @param json the entity's bytes as they arrived; null if the row is to be removed
 */
public record HBaseEntityRow(EntityType type, String key, byte @Nullable [] json) {
    /** The row as its identity's winning mutation leaves it. */
    public static HBaseEntityRow of(Message winner) {
        Mutation mutation = winner.mutation();
        return new HBaseEntityRow(
                mutation.type(), keyOf(winner), mutation.version().deleted() ? null : winner.entityBytes());
    }

    public static HBaseEntityRow removed(EntityType type, String key) {
        return new HBaseEntityRow(type, key, null);
    }

    /** An event without an id has its time in the key as it was spelled, so one identity can name several rows. */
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
