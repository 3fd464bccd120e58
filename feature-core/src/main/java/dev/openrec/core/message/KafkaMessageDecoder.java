package dev.openrec.core.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Validates a Kafka record's value, and converts it into the message that is appended to history. */
public final class KafkaMessageDecoder {
    private KafkaMessageDecoder() {}

    /**
     * Decodes one record. Line breaks become spaces, and a message without an {@code occurredAt} is given the record's
     * {@link KafkaTimestampAndOffset}, which wraps a bare message in an envelope. All other bytes are kept.
     *
     * <p>A bare user or item gets the record's timestamp as its {@code occurredAt}. A bare event gets 0, so that
     * sending the event again cannot undo its deletion.
     *
     * @param timestampMillis the greatest record timestamp in the partition so far; negative if there is none
     * @param offset the record's offset in its partition
     * @param now used only if the record has no usable timestamp, so that any other record always decodes the same way
     */
    public static Message decode(
            byte @Nullable [] value, EntityType type, long timestampMillis, long offset, Instant now)
            throws RejectionException {
        if (value == null) {
            throw new RejectionException(RejectionException.Reason.NO_VALUE, "the record's value is null");
        }
        Message message = withPosition(value, type, positionOf(timestampMillis, offset));
        message.checkType(type);
        message.checkNotAheadOf(arrivalOf(timestampMillis, now));
        return message;
    }

    /** The timestamp may become a message's {@code occurredAt}, so its unit is inferred by the same rule. */
    public static KafkaTimestampAndOffset positionOf(long timestampMillis, long offset) {
        return new KafkaTimestampAndOffset(EpochTime.occurredAtMillis(Math.max(0, timestampMillis)), offset);
    }

    /** A record arrives at its timestamp, or {@code now} if it has no usable one. */
    public static Instant arrivalOf(long timestampMillis, Instant now) {
        return timestampMillis >= EpochTime.SECONDS_LIMIT
                ? Instant.ofEpochMilli(positionOf(timestampMillis, 0).timestampMillis())
                : now;
    }

    private static Message withPosition(byte[] value, EntityType type, KafkaTimestampAndOffset position)
            throws RejectionException {
        // Parse first: a line break inside a JSON string is invalid, and replacing it would hide the error.
        ObjectNode json = Message.jsonIn(value);
        byte[] line = onOneLine(value);
        if (MessageEnvelope.isBare(json)) {
            if (isFlattenedDelete(json)) {
                throw new RejectionException(
                        RejectionException.Reason.BAD_ENVELOPE,
                        "this is Debezium's delete of a row; give the topic a mapping with envelope: debezium");
            }
            long occurredAt = type == EntityType.EVENT ? 0 : position.timestampMillis();
            return type == EntityType.EVENT && position.isNone()
                    ? Message.bare(line, MessageEnvelope.of(json, type))
                    : Message.enclosing(
                            line, MessageEnvelope.insert(type, occurredAt, json).at(position));
        }
        MessageEnvelope sent = MessageEnvelope.of(json, type);
        if (sent.occurredAt() != 0 || !sent.position().isNone() || position.isNone()) {
            return Message.enveloped(line, sent);
        }
        return Message.enveloped(MessageEnvelope.withPosition(line, position), sent.at(position));
    }

    /** Whether Debezium's ExtractNewRecordState transformation has marked the record as a deleted row. */
    public static boolean isFlattenedDelete(JsonNode record) {
        return record.path("__deleted").asText().equalsIgnoreCase("true")
                || record.path("__op").asText().equals("d");
    }

    /** Replaces line breaks with spaces in a copy. A value without line breaks is returned as it is. */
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
