package dev.openrec.history.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.retention.ErasedIdSearch;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.files.VersionedJsonDocuments;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One line of a file under {@code rejected/}: an invalid record, why it was rejected, and its origin in a file or a
 * topic.
 *
 * @param header the header of the delimited file that the record came from, if any
 * @param userId the user that an imported row names; null if the row does not show which that is
 * @param record the original record; null if it is not UTF-8, in which case {@code recordBase64} holds it
 * @param kafka null unless the record is from a topic with a mapping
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
        @Nullable String userId,
        @Nullable String record,
        @Nullable String recordBase64,
        @Nullable KafkaMetadata kafka) {
    private static final int FORMAT = 1;

    /** The other parts of a Kafka record, which a mapping may need when the record is imported again. */
    public record KafkaMetadata(
            long timestamp,
            @Nullable String key,
            @Nullable String keyBase64,
            Map<String, String> headers,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) long movedOccurredAt) {
        public static KafkaMetadata of(
                long timestampMillis, byte @Nullable [] key, Map<String, String> headers, long movedOccurredAt) {
            Content content = Content.of(key);
            return new KafkaMetadata(
                    timestampMillis, content.text(), content.base64(), new TreeMap<>(headers), movedOccurredAt);
        }

        public byte @Nullable [] keyBytes() {
            return new Content(key, keyBase64).bytes();
        }
    }

    private record Content(@Nullable String text, @Nullable String base64) {
        static Content of(byte @Nullable [] bytes) {
            try {
                return new Content(bytes == null ? null : Strings.decode(bytes), null);
            } catch (RejectionException notText) {
                return new Content(null, Base64.getEncoder().encodeToString(bytes));
            }
        }

        byte @Nullable [] bytes() {
            return base64 != null ? Base64.getDecoder().decode(base64) : text == null ? null : text.getBytes(UTF_8);
        }
    }

    public static RejectedRecord of(
            String file,
            TextLine line,
            RejectionException why,
            EntityType entityType,
            @Nullable String header,
            @Nullable String userId) {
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
                userId,
                content.text(),
                content.base64(),
                null);
    }

    public static RejectedRecord inTopic(
            String topic,
            int partition,
            long offset,
            byte @Nullable [] value,
            @Nullable KafkaMetadata kafka,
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
                null,
                content.text(),
                content.base64(),
                kafka);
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
        return requireNonNullElse(new Content(record, recordBase64).bytes(), new byte[0]);
    }

    /** Returns the latest time at which a user that the record names was erased, or {@link ErasedUsers#NOT_ERASED}. */
    public long erasedAtMillis(ErasedIdSearch search) {
        if (userId != null) {
            return search.erased().erasedAtMillis(userId);
        }
        long latest = search.inRecord(bytes(), EntityType.fromLabel(entityType).orElse(EntityType.EVENT));
        if (kafka != null) {
            latest = Math.max(latest, search.inText(requireNonNullElse(kafka.keyBytes(), new byte[0])));
            latest = Math.max(
                    latest,
                    search.inText(String.join("\n", kafka.headers().values()).getBytes(UTF_8)));
        }
        return latest;
    }

    /** Whether the record is anything but a Kafka record with a null value. */
    public boolean hasValue() {
        return record != null || recordBase64 != null;
    }
}
