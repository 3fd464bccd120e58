package dev.openrec.history.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.files.VersionedJsonDocuments;
import java.io.IOException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * One line of a file under {@code rejected/}: an invalid record, why it was rejected, and its origin in a file or a
 * topic.
 *
 * @param header the header of the delimited file that the record came from, if any
 * @param record the original record; null if it is not UTF-8, in which case {@code recordBase64} holds it
 */
public record RejectedRecord(
        int format,
        @Nullable String file,
        @Nullable Long line,
        @Nullable String topic,
        @Nullable Integer partition,
        @Nullable Long offset,
        String reason,
        String detail,
        String entityType,
        @Nullable String header,
        @Nullable String record,
        @Nullable String recordBase64) {
    private static final int FORMAT = 1;

    private record Content(@Nullable String text, @Nullable String base64) {
        static Content of(byte @Nullable [] bytes) {
            try {
                return new Content(bytes == null ? null : Strings.decode(bytes), null);
            } catch (RejectionException notText) {
                return new Content(null, Base64.getEncoder().encodeToString(bytes));
            }
        }
    }

    public static RejectedRecord of(
            String file, TextLine line, RejectionException why, EntityType entityType, @Nullable String header) {
        Content content = Content.of(line.bytes());
        return new RejectedRecord(
                FORMAT,
                file,
                line.number(),
                null,
                null,
                null,
                why.reason().toString(),
                why.detail(),
                entityType.toString(),
                header,
                content.text(),
                content.base64());
    }

    public static RejectedRecord inTopic(
            String topic,
            int partition,
            long offset,
            byte @Nullable [] value,
            RejectionException why,
            EntityType entityType) {
        Content content = Content.of(value);
        return new RejectedRecord(
                FORMAT,
                null,
                null,
                topic,
                partition,
                offset,
                why.reason().toString(),
                why.detail(),
                entityType.toString(),
                null,
                content.text(),
                content.base64());
    }

    public static RejectedRecord parse(String line) throws IOException {
        return VersionedJsonDocuments.read(line.getBytes(UTF_8), RejectedRecord.class, FORMAT);
    }

    /** Returns the topic or file that the record came from. */
    public String source() {
        return requireNonNullElse(topic, requireNonNullElse(file, ""));
    }

    /** Describes the record's position in its topic or file. */
    public String place() {
        return topic != null ? "partition " + partition + " offset " + offset : "line " + line;
    }

    /** Returns the original bytes, which are empty for a Kafka record with a null value. */
    public byte[] bytes() {
        return recordBase64 != null
                ? Base64.getDecoder().decode(recordBase64)
                : requireNonNullElse(record, "").getBytes(UTF_8);
    }
}
