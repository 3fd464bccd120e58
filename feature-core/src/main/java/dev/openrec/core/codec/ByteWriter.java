package dev.openrec.core.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes what {@link ByteReader} reads. Numbers take as few bytes as they need. */
public final class ByteWriter {
    private byte[] bytes = new byte[64];
    private int size;

    public ByteWriter tag(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    public ByteWriter flag(boolean value) {
        return tag(value ? 1 : 0);
    }

    public ByteWriter number(long value) {
        long zigzag = (value << 1) ^ (value >> 63);
        for (; (zigzag & ~0x7FL) != 0; zigzag >>>= 7) {
            tag((int) zigzag | 0x80);
        }
        return tag((int) zigzag);
    }

    /** Eight bytes, which sort as unsigned numbers do. */
    public ByteWriter fixed(long value) {
        return raw(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    public ByteWriter text(@Nullable String text) {
        return sized(text == null ? null : text.getBytes(UTF_8));
    }

    public ByteWriter sized(byte @Nullable [] value) {
        return value == null ? number(-1) : number(value.length).raw(value);
    }

    public ByteWriter decimal(BigDecimal value) {
        return number(value.scale()).sized(value.unscaledValue().toByteArray());
    }

    public ByteWriter raw(byte[] value) {
        reserve(value.length);
        System.arraycopy(value, 0, bytes, size, value.length);
        size += value.length;
        return this;
    }

    public int size() {
        return size;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
        }
    }
}
