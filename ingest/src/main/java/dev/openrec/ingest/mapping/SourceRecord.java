package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.delimited.GeneratedEventId;
import dev.openrec.ingest.field.FieldNumberParser;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A decoded record from a file or a topic. It is used by one thread. */
final class SourceRecord {
    /** Decodes the key only when a mapping needs it, so that a key which no mapping reads never causes a rejection. */
    interface KeyDecoder {
        JsonNode decode() throws RejectionException;
    }

    private final @Nullable ObjectNode value;
    private final @Nullable KafkaSourceRecord kafka;
    private final KeyDecoder key;
    private final FieldNumberParser numberParser;
    private final long number;
    private byte @Nullable [] contentHash;

    SourceRecord(
            @Nullable ObjectNode value,
            @Nullable KafkaSourceRecord kafka,
            KeyDecoder key,
            FieldNumberParser numberParser,
            long number) {
        this.numberParser = numberParser;
        this.value = value;
        this.kafka = kafka;
        this.key = key;
        this.number = number;
    }

    static SourceRecord inFile(@Nullable ObjectNode value, FieldNumberParser numberParser, long number) {
        return new SourceRecord(value, null, MissingNode::getInstance, numberParser, number);
    }

    /** Returns null for a Kafka record with a null value, and for a line {@code null} in a file. */
    @Nullable
    ObjectNode value() {
        return value;
    }

    /** Returns null for a record of a file. */
    @Nullable
    KafkaSourceRecord kafka() {
        return kafka;
    }

    JsonNode key() throws RejectionException {
        return key.decode();
    }

    /** Whether both records have the same Kafka key. Records of a file have no key, and count as having the same. */
    boolean hasKeyOf(SourceRecord other) {
        return Arrays.equals(kafka == null ? null : kafka.key(), other.kafka == null ? null : other.kafka.key());
    }

    FieldNumberParser numberParser() {
        return numberParser;
    }

    /** Returns the record's offset, or its line or number, counted through all the files of an import. */
    long number() {
        return number;
    }

    /**
     * Returns a hash of one element that is the same whenever this record is read. Equal records of a topic differ in their offsets. Equal records of a file have the same hash, and the import numbers them.
     *
     * <p>Do not change the recipe. History stores the ids that are made from it.
     */
    String hash(int element) {
        MessageDigest digest = Digests.sha256();
        if (contentHash == null) {
            contentHash = kafka != null && kafka.value() != null
                    ? digest.digest(kafka.value())
                    : GeneratedEventId.hash(GeneratedEventId.cellsOf(requireNonNull(value)))
                            .getBytes(UTF_8);
        }
        String place = kafka == null ? "" : kafka.topic() + " " + kafka.partition() + " " + kafka.offset();
        digest.update(contentHash);
        digest.update((place + " " + element).getBytes(UTF_8));
        return Digests.shortHex(digest);
    }
}
