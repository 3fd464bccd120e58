package dev.openrec.core.btree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;

/** Encodes the parts of a key, so that keys compare as unsigned bytes in the order of their parts. */
public final class SortableKeys {
    /** Every valid epoch second fits in this many bytes. */
    private static final int TIME_BYTES = 5;

    private SortableKeys() {}

    /** Returns the least key that starts with this time. A negative time counts as 0. */
    public static byte[] ofTime(long epochSecond) {
        return writeTime(new ByteWriter(TIME_BYTES), Math.max(0, epochSecond)).toBytes();
    }

    public static byte[] ofText(String text) {
        return writeText(new ByteWriter(text.length() + 1), text).toBytes();
    }

    public static byte[] ofNumber(double number) {
        long bits = Double.doubleToLongBits(number + 0.0);
        return new ByteWriter(Long.BYTES)
                .fixed(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE)
                .toBytes();
    }

    public static ByteWriter writeTime(ByteWriter out, long epochSecond) {
        for (int shift = (TIME_BYTES - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            out.tag((int) (epochSecond >>> shift));
        }
        return out;
    }

    /** Texts sort by their UTF-8 bytes. UTF-8 has no byte 0xFF, so adding 1 to each byte frees 0 to mark the end. */
    public static ByteWriter writeText(ByteWriter out, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        for (int i = 0; i < bytes.length; i++) {
            bytes[i]++;
        }
        return out.raw(bytes).tag(0);
    }

    public static long readTime(ByteReader in) {
        long time = 0;
        for (int i = 0; i < TIME_BYTES; i++) {
            time = time << Byte.SIZE | in.tag();
        }
        return time;
    }

    public static String readText(ByteReader in) {
        ByteWriter text = new ByteWriter(32);
        for (int next = in.tag(); next != 0; next = in.tag()) {
            text.tag(next - 1);
        }
        return new String(text.toBytes(), UTF_8);
    }

    public static double readNumber(ByteReader in) {
        long sortable = in.fixed();
        return Double.longBitsToDouble(sortable < 0 ? sortable ^ Long.MIN_VALUE : ~sortable);
    }
}
