package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A minimal UTF-8 JSON writer for snapshots. Building a snapshot with Jackson's generator instead takes 1.4 to 2 times
 * the CPU time; see docs/performance.md.
 */
final class JsonByteWriter {
    /** Java formats doubles of this size or larger with an exponent. */
    private static final double EXPONENT_FROM = 1e7;

    private static final int LONGEST_NUMBER = 24;

    private static final byte[] ZERO = ascii("0.0");
    private static final byte[] NULL = ascii("null");

    private byte[] bytes;
    private int size;

    JsonByteWriter(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    static byte[] ascii(String json) {
        return json.getBytes(UTF_8);
    }

    /** Escapes text for use inside a JSON string. The quotes are not included. */
    static byte[] escaped(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c == '"' || c == '\\') {
                return JsonStringEncoder.getInstance().quoteAsUTF8(text);
            }
        }
        return text.getBytes(UTF_8);
    }

    /** Concatenates the parts, appending a closing brace to each. */
    static byte[] joinObjects(JsonByteWriter... parts) {
        int length = 0;
        for (JsonByteWriter part : parts) {
            length = Math.addExact(length, part.size + 1);
        }
        byte[] all = new byte[length];
        int at = 0;
        for (JsonByteWriter part : parts) {
            System.arraycopy(part.bytes, 0, all, at, part.size);
            at += part.size;
            all[at++] = '}';
        }
        return all;
    }

    JsonByteWriter clear() {
        size = 0;
        return this;
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    JsonByteWriter raw(byte[] json) {
        reserve(json.length);
        System.arraycopy(json, 0, bytes, size, json.length);
        size += json.length;
        return this;
    }

    JsonByteWriter raw(char punctuation) {
        reserve(1);
        bytes[size++] = (byte) punctuation;
        return this;
    }

    JsonByteWriter name(String name) {
        return member().string(name).raw(':');
    }

    JsonByteWriter name(long name) {
        return member().raw('"').whole(name).raw('"').raw(':');
    }

    JsonByteWriter string(String text) {
        return raw('"').raw(escaped(text)).raw('"');
    }

    JsonByteWriter whole(long number) {
        reserve(LONGEST_NUMBER);
        size = NumberOutput.outputLong(number, bytes, size);
        return this;
    }

    /**
     * Writes the shortest digits that read back as this double. Double.toString is avoided because JDK 19 changed it.
     */
    JsonByteWriter decimal(double number) {
        if (Double.doubleToRawLongBits(number) == 0) {
            return raw(ZERO);
        }
        // Fast path: most numbers are counts or prices, which have at most two decimals.
        int cents = (int) (number * 100 + 0.5);
        if (number < 0 || number >= EXPONENT_FROM || Double.compare(cents / 100.0, number) != 0) {
            return raw(ascii(NumberOutput.toString(number, true)));
        }
        reserve(LONGEST_NUMBER);
        if (cents < 1000) {
            bytes[size++] = (byte) ('0' + cents / 100);
        } else {
            size = NumberOutput.outputInt(cents / 100, bytes, size);
        }
        bytes[size++] = '.';
        bytes[size++] = (byte) ('0' + cents / 10 % 10);
        if (cents % 10 != 0) {
            bytes[size++] = (byte) ('0' + cents % 10);
        }
        return this;
    }

    /** Writes a feature's value, which is null, a Double, a String, or a list or map of those. */
    JsonByteWriter value(@Nullable Object value) {
        if (value instanceof List<?> list) {
            raw('[');
            for (int i = 0; i < list.size(); i++) {
                (i == 0 ? this : raw(',')).value(list.get(i));
            }
            return raw(']');
        } else if (value instanceof Map<?, ?> map) {
            raw('{');
            map.forEach((key, element) -> name((String) key).value(element));
            return raw('}');
        } else if (value instanceof Double number) {
            return decimal(number);
        }
        return value == null ? raw(NULL) : string((String) value);
    }

    private JsonByteWriter member() {
        return bytes[size - 1] == '{' ? this : raw(',');
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.addExact(size + more, size / 2));
        }
    }
}
