package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/** JSON being written as UTF-8. Buckets are most of what a live stream writes, and their shape needs no general generator. */
final class JsonByteWriter {
    /** From here on, a double is spelled with an exponent. */
    private static final double EXPONENT_FROM = 1e7;

    private static final int LONGEST_NUMBER = 24;

    private byte[] bytes;
    private int size;

    JsonByteWriter(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    static byte[] ascii(String json) {
        return json.getBytes(UTF_8);
    }

    /** Users' text, as it stands between quotes. */
    static byte[] escaped(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c == '"' || c == '\\') {
                return JsonStringEncoder.getInstance().quoteAsUTF8(text);
            }
        }
        return text.getBytes(UTF_8);
    }

    /** Each part is closed, as an object. */
    static byte[] joinObjects(JsonByteWriter... parts) {
        ByteBuffer all = ByteBuffer.allocate(Math.toIntExact(
                Stream.of(parts).mapToLong(part -> part.size + 1L).sum()));
        for (JsonByteWriter part : parts) {
            all.put(part.bytes, 0, part.size).put((byte) '}');
        }
        return all.array();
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

    /** In its shortest digits on every JDK; Double.toString changed in 19. */
    JsonByteWriter decimal(double number) {
        // Most are counts and prices, whose digits are plain to see.
        int cents = (int) (number * 100 + 0.5);
        if (number < 0 || number >= EXPONENT_FROM || Double.compare(cents / 100.0, number) != 0) {
            return raw(ascii(NumberOutput.toString(number, true)));
        }
        whole(cents / 100).raw('.').raw((char) ('0' + cents / 10 % 10));
        return cents % 10 == 0 ? this : raw((char) ('0' + cents % 10));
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
