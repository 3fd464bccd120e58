package dev.openrec.ingest.mapping;

import dev.openrec.history.folder.RejectedRecord;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record with everything that a mapping can name.
 *
 * @param timestampMillis the greatest timestamp in the partition up to this record; negative if there is none
 * @param headers the last value of each header, as text, or in Base64 if it is not UTF-8
 * @param movedOccurredAt the {@code occurredAt} that the stream assigned to a rejected change, if that is later than the change's own time; otherwise 0
 */
public record KafkaSourceRecord(
        String topic,
        int partition,
        long offset,
        long timestampMillis,
        byte @Nullable [] key,
        Map<String, String> headers,
        byte @Nullable [] value,
        long movedOccurredAt) {
    /** Returns the record that a stream has rejected, or empty if the rejected record is not from a topic with a mapping. */
    static Optional<KafkaSourceRecord> of(RejectedRecord rejected) {
        RejectedRecord.KafkaMetadata kafka = rejected.kafka();
        if (kafka == null || rejected.topic() == null || rejected.partition() == null || rejected.offset() == null) {
            return Optional.empty();
        }
        return Optional.of(new KafkaSourceRecord(
                rejected.topic(),
                rejected.partition(),
                rejected.offset(),
                kafka.timestamp(),
                kafka.keyBytes(),
                kafka.headers(),
                rejected.hasValue() ? rejected.bytes() : null,
                kafka.movedOccurredAt()));
    }

    public RejectedRecord.KafkaMetadata metadata() {
        return RejectedRecord.KafkaMetadata.of(timestampMillis, key, headers, movedOccurredAt);
    }
}
