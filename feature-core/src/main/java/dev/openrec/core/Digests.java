package dev.openrec.core;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Creates the message digests that every JVM provides, without a checked exception. */
public final class Digests {
    private Digests() {}

    /** Spreads a number's bits over the whole result, with the finalizer of SplitMix64. Stored formats depend on it. */
    public static long mix(long value) {
        long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }

    public static MessageDigest md5() {
        return named("MD5");
    }

    public static MessageDigest sha256() {
        return named("SHA-256");
    }

    /** Returns the SHA-256 in hexadecimal. */
    public static String sha256Of(byte[] bytes) {
        return HexFormat.of().formatHex(sha256().digest(bytes));
    }

    /** Finishes a digest as 32 hex digits: short enough for a name, too long to collide. */
    public static String shortHex(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest(), 0, 16);
    }

    private static MessageDigest named(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static MessageDigest sha1() {
        return named("SHA-1");
    }
}
