package dev.openrec.core.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.feature.FeatureField;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageEnvelope;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.message.RejectionException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Creates the tombstones that replace the mutations of an undone import. Such a tombstone is a delete that loses to
 * every other mutation. It names the same keys and set members as the withdrawn mutation, so that the stream and the
 * batch jobs clear them unless another mutation supports them.
 */
public final class ImportUndoTombstones {
    private static final long OCCURRED_AT = -1;

    /** The field that holds the withdrawn mutation's {@code occurredAt}. */
    private static final String WITHDRAWN = "withdrawnOccurredAt";

    private static final String VALUE = "value";
    private static final List<String> EVENT_FIELDS =
            List.of("eventId", "userId", "itemId", "sessionId", "scene", "type", "time", "traceId", VALUE);
    /** These fields follow from {@link #EVENT_FIELDS}, which has them under other names. */
    private static final Set<EventField> NAMED_ANYWAY =
            Set.of(EventField.USER_ID, EventField.ITEM_ID, EventField.SESSION_ID, EventField.DAY);

    private static final List<String> PROFILE_FIELDS = List.of("id", "scene");

    /** Redis holds only a profile's latest version, so it is enough to remember the latest withdrawn versions. */
    private static final int MAX_WITHDRAWN_VERSIONS = 32;

    private ImportUndoTombstones() {}

    /** Joins two lists of withdrawn {@code occurredAt} values of one profile. */
    public static List<Long> union(List<Long> some, List<Long> more) {
        return more.isEmpty()
                ? some
                : Stream.concat(some.stream(), more.stream())
                        .distinct()
                        .sorted(Comparator.reverseOrder())
                        .limit(MAX_WITHDRAWN_VERSIONS)
                        .toList();
    }

    /** The tombstone also names the custom entities of this projection. */
    public static Message of(Message withdrawn, EventProjection projection) throws RejectionException {
        EntityType type = withdrawn.mutation().type();
        ObjectNode data = JsonNodeFactory.instance.objectNode();
        for (String name : type == EntityType.EVENT ? EVENT_FIELDS : PROFILE_FIELDS) {
            String text = withdrawn.field(name);
            if (text != null) {
                data.put(name, text);
            }
        }
        if (type != EntityType.EVENT) {
            data.put(WITHDRAWN, withdrawn.mutation().version().occurredAt());
        } else if (!DislikeParser.isDislike(withdrawn.field("type"))) {
            // Only a dislike's value names set members.
            data.remove(VALUE);
        }
        if (projection.apply(withdrawn).mutation() instanceof Mutation.OfEvent projected) {
            projection
                    .entities()
                    .forEach(entity -> entity.decidingFields().forEach(field -> copy(field, projected.event(), data)));
        }
        return Message.parse(
                MessageEnvelope.delete(type, OCCURRED_AT, data).toJson().getBytes(UTF_8), type);
    }

    public static boolean isWithdrawal(MutationVersion version) {
        return version.occurredAt() == OCCURRED_AT && version.deleted();
    }

    /**
     * Returns the {@code occurredAt} that the message withdraws, if any. A profile whose {@code mutation:} key holds a
     * withdrawn {@code occurredAt} may be overwritten by an older version.
     */
    public static List<Long> withdrawnOccurredAt(Message message) {
        Long occurredAt =
                isWithdrawal(message.mutation().version()) ? DecimalText.whole(message.field(WITHDRAWN)) : null;
        return occurredAt == null ? List.of() : List.of(occurredAt);
    }

    private static void copy(FeatureField field, Event from, ObjectNode to) {
        String text = field.textIn(from);
        if (text == null
                || to.has(field.label())
                || (field instanceof EventField known && NAMED_ANYWAY.contains(known))) {
            return;
        }
        MessageSchema.extMemberIn(field.label())
                .ifPresentOrElse(
                        member ->
                                to.withObjectProperty(MessageSchema.EXT_FIELDS).put(member, text),
                        () -> to.put(field.label(), text));
    }
}
