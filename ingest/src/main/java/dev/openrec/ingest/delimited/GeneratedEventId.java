package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.Digests;
import dev.openrec.core.message.EventParser;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The id of an event row that has none: {@code <hash>-<number among equal rows in its table>}. The hash is of the cells
 * as written and of the constants, but not of the mapping, so that an import with a corrected one meets the same ids.
 * Stored history holds these ids: changing the recipe would double every row that is imported again.
 */
public final class GeneratedEventId {
    /** More than a number can add to a message. */
    static final int NUMBER_BYTES = 20;

    private static final Pattern GENERATED = Pattern.compile("[0-9a-f]{32}-[0-9]+");

    private GeneratedEventId() {}

    /** Whether the event with this identity brought its id, rather than had none or got one from its row. */
    public static boolean isExplicit(String identity) {
        return identity.startsWith(EventParser.BY_ID)
                && !GENERATED
                        .matcher(identity)
                        .region(EventParser.BY_ID.length(), identity.length())
                        .matches();
    }

    static String hash(List<String> cells, RowImportOptions options) {
        MessageDigest digest = Digests.sha256();
        add(digest, requireNonNullElse(options.action(), ""));
        add(digest, requireNonNullElse(options.scene(), ""));
        cells.forEach(cell -> add(digest, cell));
        return Digests.shortHex(digest);
    }

    static String of(String hash, long number) {
        return hash + "-" + number;
    }

    /** Turns the message of the first of some equal rows into that of another. */
    public static byte[] renumber(byte[] first, String hash, long number) {
        return new String(first, UTF_8).replace(of(hash, 1), of(hash, number)).getBytes(UTF_8);
    }

    private static void add(MessageDigest digest, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
        digest.update(bytes);
    }
}
