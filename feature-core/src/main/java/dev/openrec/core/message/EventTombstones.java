package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Takes an event back. */
public final class EventTombstones {
    /** All that identifies an event, and names its entities and set. */
    private static final List<String> NAMING_FIELDS =
            List.of("eventId", "userId", "itemId", "sessionId", "scene", "type", "time", "traceId");

    private EventTombstones() {}

    /**
     * A delete that repeats the event whole and has its {@code occurredAt} and Kafka position, so that it wins at every
     * moment at which the event could be seen. Where that would pass a message's limits, it repeats only the naming
     * fields.
     */
    public static Message of(Message event) throws RejectionException {
        MutationVersion version = event.mutation().version();
        ObjectNode names = JsonNodeFactory.instance.objectNode();
        NAMING_FIELDS.forEach(name -> names.put(name, event.field(name)));
        MessageEnvelope delete =
                new MessageEnvelope(EntityType.EVENT, true, version.occurredAt(), version.position(), names);
        try {
            return Message.parse(delete.around(event.entityBytes()), EntityType.EVENT);
        } catch (RejectionException overLimit) {
            return Message.parse(delete.toJson().getBytes(UTF_8), EntityType.EVENT);
        }
    }
}
