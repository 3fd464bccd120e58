package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Takes an event back. */
public final class Tombstone {
    /** All that identifies an event, and names its entities and set. */
    private static final List<String> NAMING_FIELDS =
            List.of("eventId", "userId", "itemId", "sessionId", "scene", "type", "time", "traceId");

    private Tombstone() {}

    /**
     * A delete that repeats the event whole and has its {@code occurredAt}, so that it wins the tie at every moment at
     * which the event could be seen. Where that would pass a message's limits, it repeats only the naming fields.
     */
    public static Message of(Message event) throws Rejection {
        long occurredAt = event.mutation().version().occurredAt();
        try {
            return Message.parse(
                    Envelope.around(event.entityBytes(), EntityType.EVENT, true, occurredAt), EntityType.EVENT);
        } catch (Rejection overLimit) {
            ObjectNode data = JsonNodeFactory.instance.objectNode();
            NAMING_FIELDS.forEach(name -> data.put(name, event.field(name)));
            return Message.parse(
                    new Envelope(EntityType.EVENT, true, occurredAt, data)
                            .toJson()
                            .getBytes(UTF_8),
                    EntityType.EVENT);
        }
    }
}
