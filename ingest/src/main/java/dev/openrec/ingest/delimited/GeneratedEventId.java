package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.Digests;
import dev.openrec.core.message.EventParser;
import dev.openrec.ingest.field.FieldPath;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Generates the id of an event row that has none: {@code <hash>-<occurrence number among identical rows>}. The hash
 * covers the original cells and the constant action and scene, but not the column mapping, so an import with a
 * corrected mapping produces the same ids.
 *
 * <p>Do not change the recipe. History stores these ids, and every row that is imported again would count twice.
 */
public final class GeneratedEventId {
    /** An upper bound on the bytes that the occurrence number adds to a message. */
    static final int NUMBER_BYTES = 20;

    private static final Pattern GENERATED = Pattern.compile("[0-9a-f]{32}-[0-9]+");

    private GeneratedEventId() {}

    /** Whether the identity is an id from the input. False for a generated id, and for an event without an id. */
    public static boolean isExplicit(String identity) {
        return identity.startsWith(EventParser.BY_ID)
                && !GENERATED
                        .matcher(identity)
                        .region(EventParser.BY_ID.length(), identity.length())
                        .matches();
    }

    static String hash(List<String> cells, RowImportOptions options) {
        return hash(Stream.concat(
                        Stream.of(requireNonNullElse(options.action(), ""), requireNonNullElse(options.scene(), "")),
                        cells.stream())
                .toList());
    }

    public static String hash(List<String> cells) {
        MessageDigest digest = Digests.sha256();
        cells.forEach(cell -> add(digest, cell));
        return Digests.shortHex(digest);
    }

    /** Returns the cells that stand for a nested record. Neither the order of the keys nor a null matters, since writers differ in both. */
    public static List<String> cellsOf(JsonNode record) {
        List<String> cells = new ArrayList<>();
        addCells(record, cells);
        return cells;
    }

    public static String of(String hash, long number) {
        return hash + "-" + number;
    }

    /** Returns the message with its id's occurrence number changed from 1 to {@code number}. */
    public static byte[] renumber(byte[] first, String hash, long number) {
        return new String(first, UTF_8).replace(of(hash, 1), of(hash, number)).getBytes(UTF_8);
    }

    private static void add(MessageDigest digest, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
        digest.update(bytes);
    }

    private static void addCells(JsonNode value, List<String> cells) {
        if (value.isObject()) {
            cells.add("{");
            value.properties().stream()
                    .filter(member -> !member.getValue().isNull())
                    .sorted(Map.Entry.comparingByKey())
                    .forEach(member -> {
                        cells.add(member.getKey());
                        addCells(member.getValue(), cells);
                    });
            cells.add("}");
        } else if (value.isArray()) {
            cells.add("[");
            value.forEach(element -> addCells(element, cells));
            cells.add("]");
        } else {
            cells.add("=" + requireNonNullElse(FieldPath.textOf(value), ""));
        }
    }
}
