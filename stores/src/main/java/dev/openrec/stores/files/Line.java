package dev.openrec.stores.files;

import dev.openrec.core.message.Message;

/**
 * One line of a file, without its line break.
 *
 * @param bytes cut to one byte past the record limit, if the line is longer
 * @param number counted from 1, from where the reading began
 */
public record Line(byte[] bytes, long number) {
    public boolean isTooLarge() {
        return bytes.length > Message.MAX_BYTES;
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
