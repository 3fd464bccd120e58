package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.testkit.TestJson;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Sends records to a mapping as one Kafka partition would. Their JSON is written with single quotes. */
final class MappedTopic {
    static final long TIMESTAMP = 1_800_000_000_000L;

    final Mapping mapping;
    KafkaRecordMapper mapper;
    ChangeTimestamps changes;
    KafkaSourceRecord rejected;
    long offset;
    Map<String, String> headers = Map.of();

    MappedTopic(String yaml) {
        this.mapping = compile(yaml);
        restart();
    }

    /** Forgets everything but what a checkpoint stores. */
    void restart() {
        mapper = new KafkaRecordMapper(mapping, null, 0);
    }

    void restartWithoutCheckpoint() {
        changes = null;
        restart();
    }

    static Mapping compile(String yaml) {
        return new MappingFile("m.yaml", yaml.getBytes(UTF_8), null).compile(null);
    }

    List<Message> send(String value) throws RejectionException {
        return send(null, value);
    }

    List<Message> send(String key, String value) throws RejectionException {
        KafkaSourceRecord record =
                new KafkaSourceRecord("t", 0, offset++, TIMESTAMP, bytesOf(key), headers, bytesOf(value), 0);
        if (mapper.needsPartitionOrder()) {
            KafkaRecordMapper.Outcome outcome = mapper.mapInOrder(record, changes, Instant.ofEpochMilli(TIMESTAMP));
            changes = outcome.changes();
            if (outcome.rejection() != null) {
                rejected = new KafkaSourceRecord(
                        "t",
                        0,
                        record.offset(),
                        TIMESTAMP,
                        record.key(),
                        headers,
                        record.value(),
                        outcome.movedOccurredAt());
                throw outcome.rejection();
            }
            return outcome.messages();
        }
        return mapper.map(record, Instant.ofEpochMilli(TIMESTAMP)).stream()
                .map(MappedMessage::message)
                .toList();
    }

    private static byte[] bytesOf(String json) {
        return json == null ? null : TestJson.quoted(json).getBytes(UTF_8);
    }
}
