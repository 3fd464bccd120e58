package dev.openrec.stream.kafka;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.mapping.ChangeTimestamps;
import dev.openrec.ingest.mapping.KafkaRecordMapper;
import dev.openrec.ingest.mapping.KafkaRecordMapper.Outcome;
import dev.openrec.ingest.mapping.KafkaSourceRecord;
import dev.openrec.ingest.mapping.MappedMessage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a record of a topic with a mapping needs besides its value.
 *
 * @param outcome the result of mapping the record, if that had to be done in the order of its partition
 */
public record MappedInput(
        KafkaRecordMapper mapper,
        byte @Nullable [] key,
        Map<String, String> headers,
        @Nullable Outcome outcome) {

    List<Message> decode(TopicConsumer.TopicRecord record, Instant now) throws RejectionException {
        if (outcome == null) {
            return mapper.map(sourceOf(record), now).stream()
                    .map(MappedMessage::message)
                    .toList();
        }
        if (outcome.rejection() != null) {
            throw outcome.rejection();
        }
        return outcome.messages();
    }

    /** Must be called for the records of a partition in their order. {@code changes} are those before this record. */
    MappedInput decodedIfOrderMatters(
            TopicConsumer.TopicRecord record, @Nullable ChangeTimestamps changes, Instant now) {
        return mapper.needsPartitionOrder()
                ? new MappedInput(mapper, key, headers, mapper.mapInOrder(sourceOf(record), changes, now))
                : this;
    }

    /** Makes the record give no message. */
    MappedInput skipped(@Nullable ChangeTimestamps changes) {
        return new MappedInput(mapper, key, headers, new Outcome(List.of(), null, 0, changes));
    }

    KafkaSourceRecord sourceOf(TopicConsumer.TopicRecord record) {
        return new KafkaSourceRecord(
                record.partition().topic(),
                record.partition().number(),
                record.offset(),
                record.timestampMillis(),
                key,
                headers,
                record.value(),
                outcome == null ? 0 : outcome.movedOccurredAt());
    }
}
