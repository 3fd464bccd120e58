package dev.openrec.core.message;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Turns a Kafka record's value into the message that history gets. */
public final class KafkaMessageDecoder {
    private KafkaMessageDecoder() {}

    /**
     * Line breaks become spaces, and a message without an {@code occurredAt} gets its {@link KafkaPosition}, in an
     * envelope if it is bare. Every other byte is kept.
     *
     * <p>A bare user or item occurs at the record's timestamp. A bare event occurs at 0, so that sending it again cannot
     * undo a delete.
     *
     * @param timestampMillis the greatest in the record's partition so far; negative if there is none
     * @param offset the record's, in its partition
     * @param now counts only for a record without a usable timestamp, so that any other gives the same result whenever it
     *     is read
     */
    public static Message decode(
            byte @Nullable [] value, EntityType type, long timestampMillis, long offset, Instant now)
            throws RejectionException {
        if (value == null) {
            throw new RejectionException(RejectionException.Reason.NO_VALUE, "the record's value is null");
        }
        // A bare user's timestamp becomes its occurredAt, so both are read in the same way.
        long timestamp = EpochTime.occurredAtMillis(BigDecimal.valueOf(Math.max(0, timestampMillis)));
        Message message = withPosition(value, type, new KafkaPosition(timestamp, offset));
        message.checkType(type);
        message.checkNotAheadOf(timestampMillis >= EpochTime.SECONDS_LIMIT ? Instant.ofEpochMilli(timestamp) : now);
        return message;
    }

    private static Message withPosition(byte[] value, EntityType type, KafkaPosition position)
            throws RejectionException {
        // Parsed as it came: a line break inside a string is malformed, and a space would hide that.
        ObjectNode json = Message.jsonIn(value);
        byte[] line = onOneLine(value);
        if (MessageEnvelope.isBare(json)) {
            long occurredAt = type == EntityType.EVENT ? 0 : position.timestampMillis();
            return type == EntityType.EVENT && position.isNone()
                    ? Message.of(line, true, MessageEnvelope.of(json, type))
                    : Message.enclosing(line, new MessageEnvelope(type, false, occurredAt, position, json));
        }
        MessageEnvelope sent = MessageEnvelope.of(json, type);
        if (sent.occurredAt() != 0 || !sent.position().isNone() || position.isNone()) {
            return Message.of(line, false, sent);
        }
        return Message.of(
                MessageEnvelope.withPosition(line, position),
                false,
                new MessageEnvelope(sent.type(), sent.deleted(), 0, position, sent.data()));
    }

    /** With spaces for its line breaks; the same array if it has none. */
    public static byte[] onOneLine(byte[] value) {
        byte[] line = value;
        for (int i = 0; i < value.length; i++) {
            if (value[i] == '\n' || value[i] == '\r') {
                line = line == value ? value.clone() : line;
                line[i] = ' ';
            }
        }
        return line;
    }
}
