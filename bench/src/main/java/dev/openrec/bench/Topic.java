package dev.openrec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic of events with 12 partitions, keyed by user. Closing it deletes it. */
final class Topic implements AutoCloseable {
    static final int PARTITIONS = 12;

    final String name = "events-" + System.nanoTime();
    private final Admin admin;
    private final KafkaProducer<byte[], byte[]> producer;

    Topic(String kafka) throws ExecutionException, InterruptedException {
        admin = Admin.create(Map.of("bootstrap.servers", kafka));
        admin.createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1)))
                .all()
                .get();
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka), new ByteArraySerializer(), new ByteArraySerializer());
    }

    void send(Workload.Sent message) {
        var unused = producer.send(new ProducerRecord<>(name, message.user().getBytes(UTF_8), message.json()));
    }

    void fill(Workload workload) {
        for (int number = 0; number < workload.size(); number++) {
            send(workload.message(number));
        }
        flush();
    }

    void flush() {
        producer.flush();
    }

    @Override
    public void close() {
        producer.close();
        admin.deleteTopics(List.of(name));
        admin.close();
    }
}
