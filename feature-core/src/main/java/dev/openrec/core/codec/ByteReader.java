package dev.openrec.core.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what {@link ByteWriter} wrote. */
public final class ByteReader {
    private final ByteBuffer bytes;

    public ByteReader(byte[] bytes) {
        this.bytes = ByteBuffer.wrap(bytes);
    }

    public boolean hasMore() {
        return bytes.hasRemaining();
    }

    public int tag() {
        return Byte.toUnsignedInt(bytes.get());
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
        return bytes.getLong();
    }

    public String text() {
        return requireNonNull(textOrNull());
    }

    public @Nullable String textOrNull() {
        byte[] text = sized();
        return text == null ? null : new String(text, UTF_8);
    }

    public byte @Nullable [] sized() {
        int length = (int) number();
        if (length < 0) {
            return null;
        }
        byte[] value = new byte[length];
        bytes.get(value);
        return value;
    }

    public BigDecimal decimal() {
        int scale = (int) number();
        return new BigDecimal(new BigInteger(requireNonNull(sized())), scale);
    }

    /** A count, and then that many elements. */
    public <T> List<T> list(Function<ByteReader, T> element) {
        List<T> elements = new ArrayList<>();
        for (long left = number(); left > 0; left--) {
            elements.add(element.apply(this));
        }
        return elements;
    }
}
