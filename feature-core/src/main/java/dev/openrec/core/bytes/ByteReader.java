package dev.openrec.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes the binary values that a {@link ByteWriter} wrote, in the same order. */
public final class ByteReader {
    private final byte[] bytes;
    private int position;

    public ByteReader(byte[] bytes) {
        this(bytes, 0);
    }

    public ByteReader(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
    }

    public boolean hasMore() {
        return position < bytes.length;
    }

    public int position() {
        return position;
    }

    public int tag() {
        return Byte.toUnsignedInt(bytes[position++]);
    }

    public boolean flag() {
        return tag() != 0;
    }

    public long number() {
        long zigzag = 0;
        int shift = 0;
        int part;
        do {
            part = tag();
            zigzag |= (long) (part & 0x7F) << shift;
            shift += 7;
        } while (part >= 0x80);
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    public long fixed() {
        long value = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            value = value << Byte.SIZE | tag();
        }
        return value;
    }

    public String text() {
        return requireNonNull(textOrNull());
    }

    public @Nullable String textOrNull() {
        int length = (int) number();
        return length < 0 ? null : new String(bytes, skip(length), length, UTF_8);
    }

    public byte @Nullable [] sized() {
        int length = (int) number();
        return length < 0 ? null : Arrays.copyOfRange(bytes, skip(length), position);
    }

    /** Skips a length-prefixed byte array, and returns the position of its first byte. */
    public int skipSized() {
        return skip(Math.max(0, (int) number()));
    }

    /** Skips a length-prefixed byte array, and returns whether the array equals {@code expected}. */
    public boolean sizedEquals(byte[] expected) {
        int length = (int) number();
        int start = skip(Math.max(0, length));
        // Compare the last byte first, because similar names usually differ at the end.
        return length == expected.length
                && (length == 0 || bytes[position - 1] == expected[length - 1])
                && Arrays.equals(bytes, start, position, expected, 0, length);
    }

    public BigDecimal decimal() {
        long head = number();
        int scale = (int) (head >> 1);
        return (head & 1) == 0
                ? BigDecimal.valueOf(number(), scale)
                : new BigDecimal(new BigInteger(requireNonNull(sized())), scale);
    }

    /** Reads a count followed by that many elements. The caller must not change the list. */
    public <T> List<T> list(Function<ByteReader, T> element) {
        long count = number();
        if (count == 0) {
            return List.of();
        }
        List<T> elements = new ArrayList<>();
        for (long left = count; left > 0; left--) {
            elements.add(element.apply(this));
        }
        return elements;
    }

    /** Returns the position of the first skipped byte. */
    private int skip(int length) {
        position += length;
        return position - length;
    }
}
