package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Creates the delete messages that retract events. */
public final class EventTombstones {
    /** The fields that determine an event's identity, its entities and its event set. */
    private static final List<String> NAMING_FIELDS =
            List.of("eventId", "userId", "itemId", "sessionId", "scene", "type", "time", "traceId");

    private EventTombstones() {}

    /**
     * Returns a delete with the event's data, {@code occurredAt} and Kafka position, so that the delete wins from the
     * moment when the event became known. If that message would be too large, it includes only the naming fields.
     */
    public static Message of(Message event) throws RejectionException {
        MutationVersion version = event.mutation().version();
        ObjectNode names = JsonNodeFactory.instance.objectNode();
        NAMING_FIELDS.forEach(name -> names.put(name, event.field(name)));
        MessageEnvelope delete = MessageEnvelope.delete(EntityType.EVENT, version.occurredAt(), names)
                .at(version.position());
        try {
            return Message.parse(delete.around(event.entityBytes()), EntityType.EVENT);
        } catch (RejectionException overLimit) {
            return Message.parse(delete.toJson().getBytes(UTF_8), EntityType.EVENT);
        }
    }
}
