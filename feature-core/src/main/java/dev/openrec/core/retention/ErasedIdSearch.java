package dev.openrec.core.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds erased users in a record that is not a valid message, and so may have any shape. If the record is JSON that has
 * the user's id where a message has it, that id decides, even if the JSON is cut off. In any other record, an id counts wherever it stands as a whole
 * word, or as an Avro string.
 */
public record ErasedIdSearch(ErasedUsers erased) {
    private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\+(?:u(\\p{XDigit}{4})|([\"/]))|\\\\{2,}");

    private static final Pattern USER_ID_IN_BROKEN_JSON = Pattern.compile("\"userId\"\\s*:\\s*\"([^\"\\\\\\s]++)\"");

    /** Returns the latest time at which a user of this record was erased, or {@link ErasedUsers#NOT_ERASED}. */
    public long inRecord(byte[] record, EntityType type) {
        if (erased.count() == 0) {
            return ErasedUsers.NOT_ERASED;
        }
        String user = userIn(record, type);
        return user != null ? erased.erasedAtMillis(user) : inText(record);
    }

    /** Works as {@link #inRecord}, for bytes that have no fields, such as a Kafka key. */
    public long inText(byte[] text) {
        String decoded = new String(text, UTF_8);
        long found = search(text);
        return decoded.indexOf('\\') < 0
                ? found
                : Math.max(found, search(unescaped(decoded).getBytes(UTF_8)));
    }

    private long search(byte[] text) {
        long latest = ErasedUsers.NOT_ERASED;
        for (int length : erased.idLengths()) {
            byte[] avroLength = new ByteWriter().number(length).toBytes();
            for (int from = 0; from + length <= text.length; from++) {
                boolean isWord = !isInWord(text, from - 1) && !isInWord(text, from + length);
                if (isWord || follows(avroLength, text, from)) {
                    latest = Math.max(latest, erased.erasedAtMillis(text, from, length));
                }
            }
        }
        return latest;
    }

    private static @Nullable String userIn(byte[] record, EntityType type) {
        try {
            JsonNode message = JsonTreeParser.parse(Strings.decode(record));
            JsonNode entity = message.has("data") ? message.path("data") : message;
            return Strings.unlessBlank(JsonTreeParser.scalar(entity.path(type == EntityType.USER ? "id" : "userId")));
        } catch (RejectionException notJson) {
            List<String> users = USER_ID_IN_BROKEN_JSON
                    .matcher(new String(record, UTF_8))
                    .results()
                    .map(user -> user.group(1))
                    .limit(2)
                    .toList();
            return type == EntityType.EVENT && users.size() == 1 ? users.get(0) : null;
        }
    }

    private static String unescaped(String json) {
        return JSON_ESCAPE
                .matcher(json)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) != null
                                ? String.valueOf((char) HexFormat.fromHexDigits(escape.group(1)))
                                : requireNonNullElse(escape.group(2), "\\")));
    }

    private static boolean isInWord(byte[] text, int index) {
        return index >= 0 && index < text.length && text[index] > 0 && Character.isLetterOrDigit(text[index]);
    }

    private static boolean follows(byte[] prefix, byte[] text, int index) {
        return index >= prefix.length && Arrays.equals(text, index - prefix.length, index, prefix, 0, prefix.length);
    }
}
