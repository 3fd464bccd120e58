package dev.openrec.integration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.TestJson;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a real broker can do to a stream. */
class KafkaFaultsIT extends StreamTestBase {
    /** Builds each poll's records anew from a map, as OpenTelemetry's interceptor does. */
    public static final class RebuildingInterceptor implements ConsumerInterceptor<byte[], byte[]> {
        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            return new ConsumerRecords<>(
                    records.partitions().stream().collect(Collectors.toMap(partition -> partition, records::records)),
                    Map.of());
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @Test
    void aTruncatedLogIsReadAgainFromWhereItDiverged(@TempDir Path other) throws Exception {
        Path segment = rig.kafka.firstSegment(rig.prefix + "event", 0);
        rig.sendInOrder(rig.clicks(0, 10));
        long replicated = Files.size(segment);
        rig.sendInOrder(rig.clicks(10, 20));
        rig.catchUp().succeeded();
        CommandProcess running = rig.start();
        running.await(() -> running.errSoFar().contains("running"));
        FileUtils.copyDirectory(
                rig.sandbox.data.toFile(),
                other.toFile(),
                file -> !file.getName().equals("_work"));

        // The broker comes back as a leader that never had the last ten records.
        running.signal("STOP");
        rig.kafka.stop();
        try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            log.truncate(replicated);
        }
        rig.kafka.start();
        rig.sendInOrder("{cut");
        rig.sendInOrder(rig.clicks(20, 35));
        running.signal("CONT");

        running.await(() -> rig.clickCount() == 35 && rig.isAllCommitted());
        assertThat(running.kill().err()).contains("Kafka has truncated", "again from offset 10");
        rig.assertKeptEveryEvent();

        // A stream that was not running finds it at its start.
        rig.sandbox.environment.put("OPENREC_DATA", other.toString());
        rig.loseState();
        rig.redis.client().flushAll();
        assertThat(rig.catchUpOn("flink").succeeded().err()).contains("again from offset 10");
        assertThat(rig.clickCount()).isEqualTo(35);
        assertThat(other.resolve("rejected")).isNotEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void anOpenTransactionIsLagAndIsNamed(String engine) throws Exception {
        int port = FreePorts.free();
        try (KafkaProducer<byte[], byte[]> producer =
                rig.kafka.producer(Map.of("transactional.id", rig.prefix, "transaction.timeout.ms", 600_000))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(rig.prefix + "event", 0, null, rig.clicks(0, 1)[0].getBytes(UTF_8)))
                    .get();
            rig.sendInOrder(rig.clicks(1, 50));
            CommandProcess stream = rig.start("--engine", engine, "--metrics-port", port);
            String cause = "An open transaction at offset 0 of " + rig.prefix + "event-0";

            stream.await(() -> rig.run("status --check").out().contains(cause));
            assertThat(rig.run("status --check --max-lag 10").foundFaults().out())
                    .contains("The lag is 50")
                    .containsOnlyOnce(cause);
            assertThat(StreamIT.get(port, "/health"))
                    .matches(health ->
                            health.statusCode() == 503 && health.body().contains(cause));
            assertThat(StreamIT.get(port, "/metrics").body()).contains("openrec_stream_lag 50.0");
            assertThat(stream.errSoFar()).containsOnlyOnce(cause);

            producer.commitTransaction();
            stream.await(() -> rig.clickCount() == 50
                    && rig.run("status --check --max-lag 0").status() == 0);
            assertThat(StreamIT.get(port, "/health").statusCode()).isEqualTo(200);
        }
    }

    @Test
    @Timeout(180)
    void anInterceptorThatBuildsTheRecordsAnewLosesNone() throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = rig.kafka.producer(Map.of("transactional.id", rig.prefix))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (String click : rig.clicks(0, 100)) {
                var unused = producer.send(new ProducerRecord<>(rig.prefix + "event", 0, null, click.getBytes(UTF_8)));
            }
            producer.commitTransaction();
        }

        // The last offset is the transaction's marker, which no record tells of.
        Await.until(() ->
                rig.catchUp("--set", "kafka.client.interceptor.classes=" + RebuildingInterceptor.class.getName())
                                        .status()
                                == 0
                        && rig.kafka.committedBy(rig.group()) == 101);

        assertThat(rig.clickCount()).isEqualTo(100);
    }

    @Test
    void aTopicThatGainsAnIdIsNotRecreated() throws Exception {
        rig.send("event", rig.clicks(0, 5));
        rig.catchUp().succeeded();
        Path checkpoint = rig.sandbox.data.resolve("stream-checkpoint.json");
        String withIds = Files.readString(checkpoint);
        Files.writeString(checkpoint, withIds.replaceAll("(?<=\"topicId\":\")[^\"]+", Uuid.ZERO_UUID.toString()));
        rig.loseState();
        rig.send("event", rig.clicks(5, 8));

        rig.catchUp().succeeded();

        assertThat(rig.clickCount()).isEqualTo(8);
        assertThat(TestJson.parse(Files.readString(checkpoint)).findValuesAsText("topicId"))
                .containsExactlyInAnyOrderElementsOf(TestJson.parse(withIds).findValuesAsText("topicId"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aTopicThatTheBrokerStopsKnowingPausesTheStream(String engine) throws Exception {

        CommandProcess stream = rig.start("--engine", engine);
        rig.send("event", rig.clicks(0, 2));
        stream.await(() -> rig.clickCount() == 2 && rig.isAllCommitted());

        rig.kafka.admin().deleteTopics(List.of(rig.prefix + "user")).all().get();

        stream.await(() -> rig.run("status --set kafka.user.topic=").out().contains("does not know the topic"));
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().err()).contains("Paused.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aCompactedEventTopicIsRefusedUntilTheLossIsAccepted(String engine) throws Exception {
        rig.send("event", rig.clicks(0, 2));
        rig.kafka.configure(rig.prefix + "user", "cleanup.policy", "compact");
        rig.kafka.configure(rig.prefix + "event", "cleanup.policy", "compact");

        rig.catchUpOn(engine).failed(1, rig.prefix + "event\" is compacted", "cleanup.policy", "--accept-loss");
        assertThat(rig.clickCount()).isZero();

        rig.catchUpOn(engine, "--accept-loss").succeeded();
        rig.send("event", rig.clicks(2, 3));
        rig.catchUp().succeeded();
        assertThat(rig.clickCount()).isEqualTo(3);
    }

    @Test
    void aBurstOfRejectedRecordsFailsTheStatusCheckForAnHour() throws Exception {
        rig.send("event", IntStream.range(0, 99).mapToObj(n -> "{cut" + n).toArray(String[]::new));
        rig.catchUp().succeeded();
        rig.run("status --check").succeeded();

        rig.send("event", "{the hundredth");
        rig.catchUp().succeeded();
        assertThat(rig.run("status --check").foundFaults().out())
                .contains("100 of the last hour's 100 records were rejected");
        rig.run("status --check --max-rejected 100").succeeded();
        rig.sandbox.clock += 3720;
        rig.sandbox.run("status --check --max-age 2h").succeeded();

        rig.send("event", rig.clicks(0, 9900));
        rig.catchUp().succeeded();
        rig.run("status --check").succeeded();
    }
}
