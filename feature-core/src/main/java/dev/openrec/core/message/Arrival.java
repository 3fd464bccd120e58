package dev.openrec.core.message;

import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns a Kafka record's value into the message that history gets. */
public final class Arrival {
    private Arrival() {}

    /**
     * Line breaks become spaces, and a bare user or item goes into an envelope so that history can order it. Every
     * other byte is kept.
     * @param timestampMillis the record's; negative if it has none
     * @param offset the record's, in its partition
     * @param now when the record is read
     */
    public static Message read(byte @Nullable [] value, EntityType type, long timestampMillis, long offset, Instant now)
            throws Rejection {
        if (value == null) {
            throw new Rejection(Rejection.Reason.NO_VALUE, "the record's value is null");
        }
        // Checked as it came: a line break inside a string is malformed, and a space would hide that.
        Message message = Message.parse(value, type);
        byte[] line = onOneLine(value);
        if (message.isBare() && type != EntityType.EVENT) {
            line = Envelope.around(line, type, false, Math.max(0, timestampMillis));
        }
        return Arrays.equals(line, value) ? message : Message.parse(line, type);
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
