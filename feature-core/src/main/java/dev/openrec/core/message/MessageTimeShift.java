package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * Shifts the times in a message, so that old history can be replayed as if it were recent. Business times keep their
 * unit, and envelope times become milliseconds. A time is left unchanged if it is 0 or invalid, or if the shifted value
 * would be read in another unit.
 *
 * @param seconds the shift of business times
 * @param envelopeSeconds the shift of {@code occurredAt} and of the Kafka timestamp
 */
public record MessageTimeShift(long seconds, long envelopeSeconds) {
    /** Well within {@link Message#MAX_AHEAD}, beyond which the stream would reject a shifted message. */
    private static final long MAX_SECONDS_AHEAD = 3600;

    /**
     * Returns the shift that moves the newest event to {@code now}. Envelope times move equally far, but to at most an
     * hour in the future. Without that cap, old events that were sent recently would be dated years ahead and rejected.
     * Times are epoch seconds.
     */
    public static MessageTimeShift toNow(long now, long newestEvent, long newestKnown) {
        long seconds = now - newestEvent;
        return new MessageTimeShift(seconds, Math.min(seconds, now + MAX_SECONDS_AHEAD - newestKnown));
    }

    public byte[] applyTo(Message message) throws RejectionException {
        ObjectNode json = JsonTreeParser.parse(Strings.decode(message.line()));
        MessageEnvelope envelope = MessageEnvelope.of(json, message.mutation().type());
        shiftMillis(json, MessageEnvelope.OCCURRED_AT, envelope.occurredAt());
        shiftMillis(json, MessageEnvelope.KAFKA_TIMESTAMP, envelope.position().timestampMillis());
        for (MessageSchema.Field field : MessageSchema.of(envelope.type())) {
            if (field.shape() == MessageSchema.Shape.TIME) {
                shift(envelope.data(), field.name());
            }
        }
        return json.toString().getBytes(UTF_8);
    }

    private void shiftMillis(ObjectNode message, String field, long millis) {
        long moved = millis + envelopeSeconds * 1000;
        if (millis > 0 && moved > 0 && EpochTime.occurredAtMillis(moved) == moved) {
            message.put(field, moved);
        }
    }

    private void shift(ObjectNode data, String field) {
        Long time = DecimalText.whole(new LenientJsonFields(data).textIfScalar(field));
        if (time == null || time <= 0) {
            return;
        }
        long unitsPerSecond = EpochTime.unitsPerSecond(time);
        long written = time + seconds * unitsPerSecond;
        if (written < 0 || EpochTime.unitsPerSecond(written) != unitsPerSecond) {
            return;
        }
        if (data.path(field).isTextual()) {
            data.put(field, Long.toString(written));
        } else {
            data.put(field, written);
        }
    }
}
