package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Objects;

/** Moves a message's times by a number of seconds. Each keeps its unit, and one that is 0 or invalid stays. */
public record TimeShift(long seconds) {
    public byte[] applyTo(Message message) throws Rejection {
        ObjectNode json = JsonText.parse(Text.decode(message.line()));
        Envelope envelope = Envelope.of(json, message.mutation().type());
        long occurredAt = envelope.occurredAt() + seconds * 1000;
        if (envelope.occurredAt() > 0 && occurredAt > 0) {
            json.put(Envelope.OCCURRED_AT, occurredAt);
        }
        for (Schema.Field field : Schema.of(envelope.type())) {
            if (field.shape() == Schema.Shape.TIME) {
                shift(envelope.data(), field.name());
            }
        }
        return json.toString().getBytes(UTF_8);
    }

    private void shift(ObjectNode data, String field) {
        String text = new Fields(data).textIfScalar(field);
        Long millis = EpochTime.millis(text);
        if (millis == null || millis == 0) {
            return;
        }
        long moved = millis + seconds * 1000;
        long written = millis.equals(Decimals.whole(text)) ? moved : moved / 1000;
        if (!Objects.equals(EpochTime.millis(Long.toString(written)), moved)) {
            return;
        }
        if (data.path(field).isTextual()) {
            data.put(field, Long.toString(written));
        } else {
            data.put(field, written);
        }
    }
}
