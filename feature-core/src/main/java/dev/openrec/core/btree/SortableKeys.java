package dev.openrec.core.btree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.DecimalText;
import java.util.Arrays;
import java.util.HexFormat;

/** Encodes the parts of a key, so that keys compare as unsigned bytes in the order of their parts. */
public final class SortableKeys {
    /** Every valid epoch second fits in this many bytes. */
    private static final int TIME_BYTES = 5;

    /** A decimal's first byte is this plus the length of its whole part, or minus that length if it is negative. */
    private static final int DECIMAL_MIDDLE = 0x80;

    private static final int TWO_NINES = 0x99;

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

    /**
     * Encodes a number that {@link DecimalText#plain} has formatted, with two digits in each byte. A usual price takes half
     * as much space as a double would. The number must be below 10^127 in magnitude, and nothing may follow it
     * in a key.
     */
    public static byte[] ofDecimal(String plain) {
        boolean isNegative = plain.startsWith("-");
        String magnitude = plain.substring(isNegative ? 1 : 0);
        int wholeDigits = magnitude.contains(".") ? magnitude.indexOf('.') : magnitude.length();
        String digits = magnitude.replace(".", "");
        byte[] pairs = HexFormat.of().parseHex(digits.length() % 2 == 0 ? digits : digits + "0");
        ByteWriter key = new ByteWriter(pairs.length + 2);
        // The last byte of a negative number makes it sort after the numbers that have further digits.
        return (isNegative
                        ? key.tag(DECIMAL_MIDDLE - wholeDigits)
                                .raw(ninesComplement(pairs))
                                .tag(0xFF)
                        : key.tag(DECIMAL_MIDDLE + wholeDigits).raw(pairs))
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

    /** Returns the double nearest to the number that {@link #ofDecimal} has encoded. */
    public static double readDecimal(byte[] key) {
        int signedWholeDigits = Byte.toUnsignedInt(key[0]) - DECIMAL_MIDDLE;
        boolean isNegative = signedWholeDigits < 0;
        byte[] pairs = Arrays.copyOfRange(key, 1, key.length - (isNegative ? 1 : 0));
        String digits = HexFormat.of().formatHex(isNegative ? ninesComplement(pairs) : pairs);
        return Double.parseDouble((isNegative ? "-0." : "0.") + digits + "e" + Math.abs(signedWholeDigits));
    }

    /** Subtracts each digit from 9, which reverses the order. */
    private static byte[] ninesComplement(byte[] pairs) {
        byte[] complement = new byte[pairs.length];
        for (int i = 0; i < pairs.length; i++) {
            complement[i] = (byte) (TWO_NINES - pairs[i]);
        }
        return complement;
    }
}
