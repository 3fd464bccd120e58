package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A real Kafka broker on loopback, shared by tests, with a plain listener and one that needs TLS and a password.
 * Automatic topic creation is on, as by default, so that tests can check that openrec never triggers it.
 */
public final class KafkaServer {
    public static final String PASSWORD = "hunter2-kafka";
    private static @Nullable KafkaServer shared;

    private final ServerJvm jvm = new ServerJvm("kafka");
    private final int port = FreePorts.free();
    private final int securePort = FreePorts.free();
    private final AtomicInteger names = new AtomicInteger();
    private final Admin admin;
    private KafkaProducer<byte[], byte[]> producer;

    private KafkaServer() throws Exception {
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "SAN=IP:127.0.0.1",
                        "-keystore",
                        keyStore().toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        int controller = FreePorts.free();
        Files.writeString(
                jvm.folder().resolve("server.properties"),
                Files.readString(SharedTestData.projectRoot().resolve("testkit/servers/kafka.properties"))
                        + """
                        controller.quorum.voters=1@127.0.0.1:%3$s
                        listeners=PLAINTEXT://127.0.0.1:%1$s,SASL_SSL://127.0.0.1:%2$s,CONTROLLER://127.0.0.1:%3$s
                        ssl.keystore.location=keys.p12
                        ssl.keystore.password=%4$s
                        sasl.enabled.mechanisms=PLAIN
                        listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_app="%4$s";
                        """.formatted(port, securePort, controller, PASSWORD));
        jvm.run("kafka.tools.StorageTool", "format", "-t", "openrec-test-cluster-id", "-c", "server.properties");
        start();
        admin = Admin.create(Map.of("bootstrap.servers", address()));
        producer = producer(Map.of());
    }

    public static synchronized KafkaServer shared() throws Exception {
        if (shared == null) {
            shared = new KafkaServer();
        }
        return shared;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    /** For SASL_SSL with the PLAIN mechanism, as the user {@code app}. */
    public String secureAddress() {
        return "127.0.0.1:" + securePort;
    }

    /** Returns the key store with the broker's certificate. Its password is {@link #PASSWORD}. */
    public Path keyStore() {
        return jvm.folder().resolve("keys.p12");
    }

    public Admin admin() {
        return admin;
    }

    public KafkaProducer<byte[], byte[]> producer(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(Map.of(
                "bootstrap.servers",
                address(),
                "max.request.size",
                8 << 20,
                "metadata.max.age.ms",
                500,
                "max.in.flight.requests.per.connection",
                1,
                "linger.ms",
                20));
        all.putAll(settings);
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Creates a user, an item and an event topic, and returns the prefix of their names. */
    public String newTopics(int partitions) throws Exception {
        String prefix = "t" + names.incrementAndGet() + ".";
        for (String type : List.of("user", "item", "event")) {
            create(prefix + type, partitions);
        }
        return prefix;
    }

    /** Deletes the topic, and creates an empty one of its name. */
    public void recreate(String topic, int partitions) throws Exception {
        // Replace the producer: its metadata requests for the deleted topic would make the broker create the topic
        // again.
        producer.close();
        producer = producer(Map.of());
        admin.deleteTopics(List.of(topic)).all().get();
        // The controller confirms the deletion before the broker has applied it.
        Await.until(() -> !has(topic));
        create(topic, partitions);
    }

    /** Changes one of a topic's settings, and returns once the broker has it. */
    public void configure(String topic, String key, String value) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        admin.incrementalAlterConfigs(Map.of(
                        resource, List.of(new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET))))
                .all()
                .get();
        Await.until(() -> requireNonNull(
                        admin.describeConfigs(List.of(resource)).all().get().get(resource))
                .get(key)
                .value()
                .equals(value));
    }

    private boolean has(String topic) throws Exception {
        return admin.listTopics().names().get().contains(topic);
    }

    private void create(String topic, int partitions) throws Exception {
        admin.createTopics(List.of(
                        new NewTopic(topic, partitions, (short) 1).configs(Map.of("max.message.bytes", "8388608"))))
                .all()
                .get();
        Await.until(() -> has(topic));
        // Wait for partition leaders. If a producer's first batch is refused for lack of a leader and its second batch
        // is accepted, the producer can never send the first.
        admin.listOffsets(IntStream.range(0, partitions)
                        .boxed()
                        .collect(Collectors.toMap(
                                number -> new TopicPartition(topic, number), number -> OffsetSpec.latest())))
                .all()
                .get();
    }

    /** Sends messages, each keyed by its own text, and waits until the broker has acknowledged them all. */
    public void send(String topic, List<String> messages) throws Exception {
        sendRecords(messages.stream()
                .map(message -> new ProducerRecord<>(topic, message.getBytes(UTF_8), message.getBytes(UTF_8)))
                .toList());
    }

    public void sendRecords(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
        List<Future<RecordMetadata>> answers =
                records.stream().map(producer::send).toList();
        producer.flush();
        for (Future<RecordMetadata> answer : answers) {
            answer.get();
        }
    }

    /** The sum of the offsets that a group has committed. */
    public long committedBy(String group) throws Exception {
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    /** Kills the broker with SIGKILL. The records that it acknowledged remain in its files. */
    public void stop() throws InterruptedException {
        jvm.kill();
        jvm.awaitEnd();
    }

    /** Returns the file that holds a partition's first records. A test may cut it while the broker is stopped. */
    public Path firstSegment(String topic, int partition) {
        return jvm.folder()
                .resolve("kafka-data")
                .resolve(topic + "-" + partition)
                .resolve("0".repeat(20) + ".log");
    }

    public void start() throws IOException, InterruptedException {
        jvm.start("Kafka Server started", "kafka.Kafka", "server.properties");
    }
}
