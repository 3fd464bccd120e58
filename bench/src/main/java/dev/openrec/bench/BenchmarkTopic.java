package dev.openrec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A topic of events with 12 partitions, keyed by user. Closing it deletes it. */
final class BenchmarkTopic implements AutoCloseable {
    static final int PARTITIONS = 12;

    final String name = "events-" + System.nanoTime();
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    private final Admin admin;
    private final KafkaProducer<byte[], byte[]> producer;

    BenchmarkTopic(String kafka) throws ExecutionException, InterruptedException {
        admin = Admin.create(Map.of("bootstrap.servers", kafka));
        admin.createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1)))
                .all()
                .get();
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka), new ByteArraySerializer(), new ByteArraySerializer());
        // The broker learns of the topic a moment after its creation. This call waits for that; listOffsets does not.
        producer.partitionsFor(name);
        // Wait for partition leaders: a producer whose first batch finds no leader may never send that batch.
        admin.listOffsets(IntStream.range(0, PARTITIONS)
                        .boxed()
                        .collect(Collectors.toMap(
                                number -> new TopicPartition(name, number), number -> OffsetSpec.latest())))
                .all()
                .get();
    }

    void send(BenchmarkWorkload.GeneratedMessage message) {
        var unused = producer.send(
                new ProducerRecord<>(name, message.user().getBytes(UTF_8), message.json()),
                (sent, why) -> failure.compareAndSet(null, why));
    }

    void fill(BenchmarkWorkload workload) {
        for (int number = 0; number < workload.size(); number++) {
            send(workload.message(number));
        }
        flush();
    }

    void flush() {
        producer.flush();
        if (failure.get() != null) {
            throw new IllegalStateException("Kafka did not take a message", failure.get());
        }
    }

    @Override
    public void close() {
        producer.close();
        admin.deleteTopics(List.of(name));
        admin.close();
    }
}
