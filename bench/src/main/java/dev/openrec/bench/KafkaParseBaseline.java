package dev.openrec.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The baseline for the stream: only consumes and parses the messages. The arguments are Kafka's address, the topic and
 * the message count. It prints the milliseconds between the first message and the last.
 */
final class KafkaParseBaseline {
    private KafkaParseBaseline() {}

    public static void main(String[] args) throws IOException {
        ObjectMapper json = new ObjectMapper();
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", args[0]), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(IntStream.range(0, BenchmarkTopic.PARTITIONS)
                    .mapToObj(partition -> new TopicPartition(args[1], partition))
                    .toList());
            consumer.seekToBeginning(List.of());
            long first = 0;
            for (long left = Long.parseLong(args[2]); left > 0; ) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                    first = first == 0 ? System.currentTimeMillis() : first;
                    left -= json.readTree(record.value()).isObject() ? 1 : 0;
                }
            }
            System.out.println(System.currentTimeMillis() - first);
        }
    }
}
