package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.Rejection.Reason;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a message says around its entity. A bare message is an insert that occurred at 0. */
public record Envelope(EntityType type, boolean deleted, long occurredAt, ObjectNode data) {
    private static final String SCHEMA_VERSION = "schemaVersion";
    static final String OCCURRED_AT = "occurredAt";
    static final String DATA = "data";

    static boolean isBare(ObjectNode message) {
        return !message.has(SCHEMA_VERSION);
    }

    static Envelope of(ObjectNode message, EntityType typeIfBare) throws Rejection {
        if (isBare(message)) {
            return new Envelope(typeIfBare, false, 0, message);
        }
        Fields fields = new Fields(message);
        if (!Objects.equals(Decimals.whole(fields.textIfScalar(SCHEMA_VERSION)), 1L)) {
            throw bad("schemaVersion must be 1");
        }
        EntityType type = EntityType.labelled(fields.textIfScalar("entityType"))
                .orElseThrow(() -> bad("entityType must be user, item or event"));
        boolean deleted = switch (String.valueOf(fields.textIfScalar("operation"))) {
            case "INSERT", "UPDATE" -> false;
            case "DELETE" -> true;
            default -> throw bad("operation must be INSERT, UPDATE or DELETE");
        };
        long occurredAt = message.has(OCCURRED_AT) ? millis(fields.textIfScalar(OCCURRED_AT)) : 0;
        if (!(message.get(DATA) instanceof ObjectNode data)) {
            throw bad("data must be an object");
        }
        return new Envelope(type, deleted, occurredAt, data);
    }

    /** The message, on one line. */
    public String toJson() {
        return JsonNodeFactory.instance
                .objectNode()
                .put(SCHEMA_VERSION, 1)
                .put("entityType", type.toString())
                .put("operation", deleted ? "DELETE" : "INSERT")
                .put(OCCURRED_AT, occurredAt)
                .set(DATA, data)
                .toString();
    }

    /** A mutation of an entity, whose bytes are kept. */
    public static byte[] around(byte[] entity, EntityType type, boolean deleted, long occurredAt) {
        String empty = new Envelope(type, deleted, occurredAt, JsonNodeFactory.instance.objectNode()).toJson();
        byte[] head = empty.substring(0, empty.lastIndexOf("{}")).getBytes(UTF_8);
        return ByteBuffer.allocate(head.length + entity.length + 1)
                .put(head)
                .put(entity)
                .put((byte) '}')
                .array();
    }

    private static long millis(@Nullable String text) throws Rejection {
        BigDecimal number = Decimals.parse(text);
        if (number == null
                || (!Decimals.isShortDigits(text) && number.toBigInteger().bitLength() >= Long.SIZE)) {
            throw bad("occurredAt must be epoch milliseconds");
        }
        return number.longValue();
    }

    private static Rejection bad(String detail) {
        return new Rejection(Reason.BAD_ENVELOPE, detail);
    }
}
