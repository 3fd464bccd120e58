package dev.openrec.history.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.Message;
import java.util.Optional;

/**
 * One line of a file, without its line break.
 *
 * @param bytes cut to one byte past the record limit, if the line is longer
 * @param number counted from 1, from where the reading began
 */
public record TextLine(byte[] bytes, long number) {
    public boolean isTooLarge() {
        return bytes.length > Message.MAX_BYTES;
    }

    /** What is wrong with a file of messages that begins with this line, if the line shows it. */
    public Optional<String> jsonDocumentProblem() {
        String text = new String(bytes, UTF_8).strip();
        return Optional.of("is one JSON document, not one message a line. Convert it with: jq -c '"
                        + (text.startsWith("[") ? ".[]" : ".") + "'")
                .filter(fault -> text.equals("{") || text.equals("[") || text.matches("\\[\\s*\\{.*"));
    }

    public boolean isBlank() {
        return firstVisibleByte() < 0;
    }

    /** The first byte that is not a space or tab, or -1. */
    public int firstVisibleByte() {
        for (byte b : bytes) {
            if (b != ' ' && b != '\t') {
                return Byte.toUnsignedInt(b);
            }
        }
        return isTooLarge() ? ' ' : -1;
    }
}
