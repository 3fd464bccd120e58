package dev.openrec.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Encodes values into a growing byte array, for {@link ByteReader} to decode. Numbers are zigzag varints. */
public final class ByteWriter {
    private static final int LONGEST_NUMBER = 10;
    private static final int DIGITS_IN_A_LONG = 18;

    private byte[] bytes;
    private int size;

    public ByteWriter() {
        this(64);
    }

    public ByteWriter(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    /**
     * Replaces the range {@code [from, to)} of {@code whole} with {@code part}. If the lengths are equal, {@code whole}
     * is changed in place; otherwise a new array is returned.
     */
    public static byte[] spliced(byte[] whole, int from, int to, ByteWriter part) {
        if (part.size == to - from) {
            System.arraycopy(part.bytes, 0, whole, from, part.size);
            return whole;
        }
        byte[] result = new byte[whole.length - (to - from) + part.size];
        System.arraycopy(whole, 0, result, 0, from);
        System.arraycopy(part.bytes, 0, result, from, part.size);
        System.arraycopy(whole, to, result, from + part.size, whole.length - to);
        return result;
    }

    public ByteWriter tag(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    public ByteWriter flag(boolean value) {
        return tag(value ? 1 : 0);
    }

    public ByteWriter number(long value) {
        reserve(LONGEST_NUMBER);
        long zigzag = (value << 1) ^ (value >> 63);
        for (; (zigzag & ~0x7FL) != 0; zigzag >>>= 7) {
            bytes[size++] = (byte) (zigzag | 0x80);
        }
        bytes[size++] = (byte) zigzag;
        return this;
    }

    /** Writes eight big-endian bytes, so that the byte order matches the unsigned numeric order. */
    public ByteWriter fixed(long value) {
        reserve(Long.BYTES);
        for (int shift = Long.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            bytes[size++] = (byte) (value >>> shift);
        }
        return this;
    }

    public ByteWriter text(@Nullable String text) {
        return sized(text == null ? null : text.getBytes(UTF_8));
    }

    public ByteWriter sized(byte @Nullable [] value) {
        return value == null ? number(-1) : number(value.length).raw(value);
    }

    public ByteWriter sized(ByteWriter value) {
        return number(value.size).raw(value.bytes, 0, value.size);
    }

    public ByteWriter decimal(BigDecimal value) {
        long head = 2L * value.scale();
        return value.precision() <= DIGITS_IN_A_LONG
                ? number(head).number(value.scaleByPowerOfTen(value.scale()).longValue())
                : number(head + 1).sized(value.unscaledValue().toByteArray());
    }

    public ByteWriter raw(byte[] value) {
        return raw(value, 0, value.length);
    }

    public ByteWriter raw(byte[] value, int from, int to) {
        reserve(to - from);
        System.arraycopy(value, from, bytes, size, to - from);
        size += to - from;
        return this;
    }

    /** Empties the writer, and keeps its array for what is written next. */
    public ByteWriter clear() {
        size = 0;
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
            bytes = Arrays.copyOf(bytes, Math.max(size + more + 64, 2 * bytes.length));
        }
    }
}
