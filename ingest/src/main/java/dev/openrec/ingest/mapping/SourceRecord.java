package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.message.RejectionException;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * A decoded record from a file or a topic.
 *
 * @param value null for a Kafka record with a null value
 * @param kafka null for a record of a file
 * @param number the record's offset, or its line or number in a file
 */
record SourceRecord(@Nullable ObjectNode value, @Nullable KafkaSourceRecord kafka, KeyDecoder key, long number) {
    /** Decodes the key only when a mapping needs it, so that a key which no mapping reads never causes a rejection. */
    interface KeyDecoder {
        JsonNode decode() throws RejectionException;
    }

    static SourceRecord inFile(ObjectNode value, long number) {
        return new SourceRecord(value, null, MissingNode::getInstance, number);
    }

    /**
     * Returns a hash that is the same whenever this record is read. Equal records of a topic differ in their offsets. Equal records of a file have the same hash, and the import numbers them.
     */
    String hash(int element) {
        String place = kafka == null ? "" : kafka.topic() + " " + kafka.partition() + " " + kafka.offset();
        MessageDigest digest = Digests.sha256();
        digest.update((place + " " + element + " ").getBytes(UTF_8));
        digest.update(
                kafka == null || kafka.value() == null ? String.valueOf(value).getBytes(UTF_8) : kafka.value());
        return Digests.shortHex(digest);
    }
}
