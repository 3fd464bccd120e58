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

    final KafkaRecordMapper mapper;
    long offset;
    Map<String, String> headers = Map.of();

    MappedTopic(String yaml) {
        mapper = new KafkaRecordMapper(compile(yaml), null, 0);
    }

    static Mapping compile(String yaml) {
        return new MappingFile("m.yaml", yaml.getBytes(UTF_8), null).compile(null);
    }

    List<Message> send(String value) throws RejectionException {
        return send(null, value);
    }

    List<Message> send(String key, String value) throws RejectionException {
        KafkaSourceRecord record =
                new KafkaSourceRecord("t", 0, offset++, TIMESTAMP, bytesOf(key), headers, bytesOf(value));
        return mapper.map(record, Instant.ofEpochMilli(TIMESTAMP)).stream()
                .map(MappedMessage::message)
                .toList();
    }

    private static byte[] bytesOf(String json) {
        return json == null ? null : TestJson.quoted(json).getBytes(UTF_8);
    }
}
