package dev.openrec.history.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.Message;
import java.util.Optional;

/**
 * One line of a file, without its line break.
 *
 * @param bytes truncated to one byte more than the largest allowed message, if the line is longer
 * @param number counted from 1, starting where the reader started
 */
public record TextLine(byte[] bytes, long number) {
    public boolean isTooLarge() {
        return bytes.length > Message.MAX_BYTES;
    }

    /** Returns advice for the user if this first line shows that the file is one JSON document, not JSON lines. */
    public Optional<String> jsonDocumentProblem() {
        String text = new String(bytes, UTF_8).strip();
        if (!text.equals("{") && !text.equals("[") && !text.matches("\\[\\s*\\{.*")) {
            return Optional.empty();
        }
        String filter = text.startsWith("[") ? ".[]" : ".";
        return Optional.of("is one JSON document, not one message a line. Convert it with: jq -c '" + filter + "'");
    }

    public boolean isBlank() {
        return firstVisibleByte() < 0;
    }

    /** Returns the first byte that is not a space or a tab, or -1 if the line is blank. */
    public int firstVisibleByte() {
        for (byte b : bytes) {
            if (b != ' ' && b != '\t') {
                return Byte.toUnsignedInt(b);
            }
        }
        return isTooLarge() ? ' ' : -1;
    }
}
